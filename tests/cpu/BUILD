load("//tests/harness:kernel_test.bzl", "kernel_test", "plugin_env")

cc_test(
    name = "cpu_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//backends/cpu"],
    env = plugin_env(["cpu"]),
    deps = [
        "//backends/cpu:loaded_object",
        "//backends/cpu/launch:launcher",
        "//compiler",
        "//ir/interpret",
        "//ir/text",
        "//support",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

kernel_test(
    name = "kernels_test",
    srcs = [
        "regions.ir",
        "//backends/llvm/simt:kernels",
    ],
    target = "cpu",
)
