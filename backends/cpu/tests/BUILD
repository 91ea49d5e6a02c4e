load("//tests/harness:kernel_test.bzl", "plugin_env")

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
        "//ir/interpret",
        "//ir/text",
        "//support",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
