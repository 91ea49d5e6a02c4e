KERNELS = [
    "mistakes.slang",
    "//tests/kernels",
    "//tests/language:kernels",
]

cc_test(
    name = "check_test",
    srcs = ["check_test.cc"],
    args = ["$(rootpaths {})".format(kernels) for kernels in KERNELS],
    data = KERNELS,
    deps = [
        "//backends/api:host",
        "//compiler",
        "//runtime:interpreter_backend",
        "//support:files",
        "//support:status_macros",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest",
    ],
)
