load("//tests/harness:kernel_test.bzl", "kernel_test")

[kernel_test(
    name = target + "_test",
    srcs = glob(["*.slang"]),
    target = target,
) for target in [
    "interpreter",
    "cpu",
    "spirv",
]]
