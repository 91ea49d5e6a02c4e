load("//backends/api:plugin.bzl", "argot_plugin")
load("//third_party:vulkan/testing.bzl", "VULKAN_TEST_ENV")
load("//tools/build:embed.bzl", "cc_embed")
load("//tools/build:python_test.bzl", "python_test")

cc_embed(
    name = "files",
    files = {
        "AtomicsSource": "//tests/kernels:atomics.ir",
        "BarriersSource": "//tests/kernels:barriers.slang",
        "CallsSource": "//tests/kernels:calls.slang",
        "ControlFlowSource": "//tests/kernels:control_flow.slang",
        "FilteringSource": "//tests/kernels:texture_filtering.ir",
        "LayoutsSource": "//tests/kernels:layouts.ir",
        "MathsSource": "//tests/kernels:scalars_maths.ir",
        "MemorySource": "//tests/kernels:memory.ir",
        "ParametersSource": "//tests/kernels:parameters.slang",
        "SampleSource": "sample.slang",
        "ScalarsSource": "//tests/kernels:scalars_exact.ir",
        "TexturesSource": "//tests/kernels:textures.ir",
        "WavesSource": "//tests/kernels:waves.slang",
    },
    namespace = "argot::kit",
)

cc_library(
    name = "later_ir",
    srcs = ["later_ir.cc"],
    hdrs = ["later_ir.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//ir/portable:header"],
)

# The tests that ship, in argot-check-backend.
cc_library(
    name = "kit",
    srcs = [
        "compile_checks.cc",
        "device_checks.cc",
        "kernel_checks.cc",
        "subject.cc",
        "worker.cc",
    ],
    hdrs = [
        "check.h",
        "subject.h",
        "worker.h",
    ],
    visibility = ["//tools:__pkg__"],
    deps = [
        ":files",
        ":later_ir",
        "//backends/api:host",
        "//compiler",
        "//runtime",
        "//tests/harness",
        "@abseil//:function_ref",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

argot_plugin(
    name = "broken",
    testonly = True,
    srcs = ["broken_plugin.c"],
    visibility = ["//tests:__subpackages__"],
)

python_test(
    name = "kit_test",
    data = [
        ":broken",
        "//backends/cpu",
        "//examples/minimal_backend:census",
        "//tests/tools:testing.py",
        "//tools:argot-check-backend",
        "//tools:argotc",
    ],
    env = {"PYTHONPATH": "tests/tools"},
    main = "kit_test.py",
)

[
    sh_test(
        name = target + "_passes_test",
        srcs = ["//tools:argot-check-backend"],
        args = ["$(rootpath //backends/{})".format(target)],
        data = ["//backends/" + target],
        env = VULKAN_TEST_ENV,
    )
    for target in [
        "amdgpu",
        "cpu",
        "ptx",
        "spirv",
    ]
]
