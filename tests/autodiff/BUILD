load("//tests/harness:kernel_test.bzl", "kernel_test", "plugin_env")

filegroup(
    name = "kernels",
    srcs = glob(["*.slang"]),
    visibility = ["//tests:__subpackages__"],
)

[kernel_test(
    name = target + "_test",
    srcs = glob(["*.slang"]),
    target = target,
) for target in [
    "interpreter",
    "cpu",
    "spirv",
]]

cc_test(
    name = "random_test",
    srcs = [
        "random_program.cc",
        "random_program.h",
        "random_test.cc",
    ],
    data = ["//backends/cpu"],
    env = plugin_env(["cpu"]),
    deps = [
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "storage_test",
    size = "small",
    srcs = ["storage_test.cc"],
    deps = [
        "//compiler",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
