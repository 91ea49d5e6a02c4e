package(default_testonly = True)

SEEDS = [
    "//examples:kernels",
    "//frontend:errors",
    "//tests/autodiff:kernels",
    "//tests/kernels",
    "//tests/language:kernels",
]

ENV = {"FUZZ_SEEDS": " ".join(["$(rootpaths {})".format(files) for files in SEEDS])}

# Without --config=asan only these files are instrumented, so libFuzzer mutates blindly.
cc_binary(
    name = "fuzz",
    srcs = [
        "main.cc",
        "parsers.cc",
        "parsers.h",
    ],
    copts = ["-fsanitize=fuzzer-no-link"],
    data = SEEDS,
    env = ENV,
    linkopts = ["-fsanitize=fuzzer"],
    deps = [
        "//frontend",
        "//ir/portable",
        "//ir/text",
        "//ir/text:print",
        "//ir/verify",
        "//passes:pipeline",
        "//passes/autodiff",
        "//support",
        "//support:files",
        "//support:large_stack",
        "//tests/harness",
        "//tools/run",
        "@abseil//:strings",
    ],
)

[
    sh_test(
        name = parser + "_test",
        size = "small",
        srcs = ["replay.sh"],
        args = [parser],
        data = SEEDS + [":fuzz"],
        env = ENV,
    )
    for parser in [
        "ir_text",
        "npy",
        "portable_ir",
        "source",
    ]
]
