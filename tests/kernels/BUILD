load("//tests/harness:kernel_test.bzl", "kernel_test")

# Kernels that every target must run as the interpreter does.
filegroup(
    name = "kernels",
    srcs = glob(["*.slang"]),
    visibility = ["//tests:__subpackages__"],
)

[
    kernel_test(
        name = target + "_test",
        srcs = [":kernels"],
        target = target,
    )
    for target in [
        "cpu",
        "spirv",
    ]
]

[
    kernel_test(
        name = "cpu_wave{}_test".format(size),
        srcs = ["waves.slang"],
        target = "cpu",
        wave_size = size,
    )
    for size in [
        8,
        16,
        64,
    ]
]
