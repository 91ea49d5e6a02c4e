load("//tools/build:embed.bzl", "cc_embed")

package(default_visibility = [
    "//bench:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "workloads",
    srcs = ["workloads.cc"],
    hdrs = ["workloads.h"],
    deps = [
        "//support:files",
        "//support:status_macros",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

# How every figure is measured.
cc_library(
    name = "method",
    srcs = [
        "event_counters.cc",
        "growth.cc",
        "machine.cc",
        "process.cc",
        "race.cc",
        "statistics.cc",
    ],
    hdrs = [
        "event_counters.h",
        "growth.h",
        "machine.h",
        "process.h",
        "race.h",
        "statistics.h",
    ],
    copts = ["-O3"],
    deps = [
        "//support:files",
        "//support:status_macros",
        "@abseil//:cleanup",
        "@abseil//:statusor",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "method_test",
    size = "small",
    srcs = ["method_test.cc"],
    deps = [
        ":cost_model",
        ":method",
        "@googletest//:gtest_main",
    ],
)

alias(
    name = "cpu",
    actual = "//bench/cpu:run",
)

alias(
    name = "graph",
    actual = "//bench/graph",
)

alias(
    name = "gpu",
    actual = "//bench/gpu:run",
)

cc_binary(
    name = "mandelbrot",
    srcs = ["mandelbrot.cc"],
    data = ["//backends/cpu"],
    env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/backends/cpu"},
    deps = [
        ":mandelbrot_kernel",
        ":mandelbrot_scalar",
        ":method",
        "//backends/api:host",
        "//compiler",
        "//runtime",
        "//support:status_macros",
        "@abseil//:str_format",
    ],
)

cc_binary(
    name = "mlp_backward",
    srcs = ["mlp_backward.cc"],
    data = ["//backends/cpu"],
    env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/backends/cpu"},
    deps = [
        ":method",
        ":mlp_backward_kernel",
        "//backends/api:host",
        "//compiler",
        "//runtime",
        "//support:status_macros",
        "@abseil//:str_format",
    ],
)

cc_embed(
    name = "mlp_backward_kernel",
    files = {"MlpBackwardKernel": "mlp_backward.slang"},
    namespace = "argot::bench",
)

cc_embed(
    name = "mandelbrot_kernel",
    files = {"MandelbrotKernel": "mandelbrot.slang"},
    namespace = "argot::bench",
)

cc_library(
    name = "mandelbrot_scalar",
    srcs = ["mandelbrot_scalar.cc"],
    hdrs = ["mandelbrot_scalar.h"],
    copts = ["-O3"],
)

cc_library(
    name = "cost_model",
    srcs = ["cost_model.cc"],
    hdrs = ["cost_model.h"],
    visibility = ["//tools:__subpackages__"],
)

cc_binary(
    name = "embed",
    srcs = ["embed.cc"],
    args = ["$(rootpath //tools:argotc)"] + [
        "bench/cpu/kernels/{}.slang".format(kernel)
        for kernel in [
            "empty",
            "black_scholes",
            "matmul",
            "radix_pass",
            "spheres",
        ]
    ],
    data = [
        "//:plugins",
        "//bench/cpu:kernels",
        "//tools:argotc",
    ],
    env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/lib/argot"},
    deps = [
        ":method",
        "//runtime/api",
        "//support:status_macros",
        "@abseil//:str_format",
    ],
)
