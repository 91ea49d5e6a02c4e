load("//tests/harness:kernel_test.bzl", "kernel_test", "plugin_env")

cc_test(
    name = "accuracy_test",
    srcs = ["accuracy_test.cc"],
    data = ["//backends/cpu"],
    env = plugin_env(["cpu"]),
    deps = [
        "//support:files",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

# Vulkan uses the library for doubles.
kernel_test(
    name = "spirv_test",
    srcs = ["doubles.ir"],
    target = "spirv",
)
