load(":example.bzl", "example")

exports_files(
    ["saxpy.slang"],
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "kernels",
    srcs = glob([
        "*.hlsl",
        "*.slang",
    ]),
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "example",
    srcs = ["example.cc"],
    hdrs = ["example.h"],
    deps = [
        "//backends/api:host",
        "//compiler",
        "//runtime",
        "@abseil//:function_ref",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

example(
    name = "hello",
    kernel = "hello.slang",
    deps = [
        "//backends/api:host",
        "//compiler",
    ],
)

example(
    name = "saxpy",
    kernel = "saxpy.slang",
)

example(
    name = "mandelbrot",
    kernel = "mandelbrot.slang",
    deps = ["@libpng"],
)

example(
    name = "matmul",
    kernel = "matmul.slang",
)

example(
    name = "reduction",
    kernel = "reduction.slang",
)

example(
    name = "histogram",
    kernel = "histogram.hlsl",
)
