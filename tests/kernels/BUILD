load("//backends/llvm/simt/simulator:simulated_test.bzl", "simulated_test")
load("//tests/harness:kernel_test.bzl", "kernel_test")

# argot-check-backend embeds them.
package(default_visibility = ["//tests/kit:__pkg__"])

exports_files(glob([
    "*.ir",
    "*.slang",
]))

cc_binary(
    name = "scalar_cases",
    srcs = ["scalar_cases.cc"],
    deps = [
        "//ir",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

[
    genrule(
        name = "scalars_" + group,
        srcs = [":scalar_cases"],  # As a tool, it and the IR would be built a second time.
        outs = ["scalars_{}.ir".format(group)],
        cmd = "$(location :scalar_cases) {} >$@".format(group),
    )
    for group in ("exact", "maths")
]

# Kernels that every target must run as the interpreter does.
filegroup(
    name = "kernels",
    srcs = glob([
        "*.ir",
        "*.slang",
    ]) + [
        ":scalars_exact",
        ":scalars_maths",
    ],
    visibility = [
        "//backends:__subpackages__",
        "//tests:__subpackages__",
    ],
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

simulated_test(
    name = "simulated_test",
    srcs = [":kernels"],
)
