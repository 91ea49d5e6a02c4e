package(default_testonly = True)

cc_binary(
    name = "kernel-test",
    deps = ["//tests/harness:kernel_test_main"],
)

# The kernel files that the bundle runs on each device.
filegroup(
    name = "cases",
    srcs = [
        "//backends/llvm/simt:kernels",
        "//bench/gpu:kernels_test.slang",
        "//tests/kernels",
        "//tests/language:kernels",
    ],
)

sh_binary(
    name = "gpu_bundle",
    srcs = ["make.sh"],
    data = [
        "run.sh",
        ":cases",
        ":kernel-test",
        "//:install",
        "//bench/cpu:kernels",
        "//bench/gpu:race",
        "//bench/gpu:twin_sources",
    ],
    env = {"CASES": "$(rootpaths :cases)"},
)
