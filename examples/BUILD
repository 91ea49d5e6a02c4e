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

cc_library(
    name = "picture",
    srcs = ["picture.cc"],
    hdrs = ["picture.h"],
    deps = [
        "@abseil//:statusor",
        "@abseil//:strings",
        "@libpng",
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
    deps = [":picture"],
)

example(
    name = "fit_picture",
    kernel = "fit_picture.slang",
    deps = [
        ":picture",
        "@abseil//:str_format",
    ],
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
