load("//tests/harness:kernel_test.bzl", "plugin_env")

cc_test(
    name = "linearity_test",
    size = "small",
    srcs = ["linearity_test.cc"],
    data = ["//backends/spirv"],
    env = plugin_env(["spirv"]),
    deps = [
        "//bench:workloads",
        "//compiler",
        "//support",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
