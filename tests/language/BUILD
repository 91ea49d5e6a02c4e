load("//backends/llvm/simt/simulator:simulated_test.bzl", "simulated_test")
load("//tests/harness:kernel_test.bzl", "kernel_test")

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

simulated_test(
    name = "simulated_test",
    srcs = glob(["*.slang"]),
    architectures = [
        "gfx1201",
        "gfx942",
        "sm_90",
    ],
)
