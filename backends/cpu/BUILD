load("//backends/api:plugin.bzl", "argot_plugin")
load("//tools/build:embed.bzl", "cc_embed")

argot_plugin(
    name = "cpu",
    srcs = [
        "device.cc",
        "device.h",
        "plugin.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":compile",
        ":header",
        ":loaded_object",
        ":pages",
        "//backends/api:builtin",
        "//backends/cpu/launch:launcher",
        "//backends/llvm:elementwise",
    ],
)

cc_library(
    name = "loaded_object",
    srcs = ["loaded_object.cc"],
    hdrs = ["loaded_object.h"],
    visibility = ["//tests/cpu:__pkg__"],
    deps = [
        ":link",
        "//backends/api:sdk",
        "@llvm//:x86",
    ],
)

cc_library(
    name = "link",
    srcs = ["link.cc"],
    hdrs = ["link.h"],
    deps = [
        "//backends/llvm:link",
        "@llvm//:aarch64",
        "@llvm//:x86",
    ],
)

cc_library(
    name = "header",
    srcs = ["header.cc"],
    hdrs = ["header.h"],
    deps = [
        "//backends/api:sdk",
        "//ir",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "compile",
    srcs = [
        "architecture.cc",
        "compile.cc",
    ] + glob(
        ["codegen/*"],
        exclude = ["codegen/soft_float.cc"],
    ),
    hdrs = [
        "architecture.h",
        "compile.h",
    ],
    deps = [
        ":header",
        ":link",
        ":soft_float_bitcode",
        "//backends/api:sdk",
        "//backends/cpu/analysis",
        "//backends/cpu/launch:launcher",
        "//backends/llvm:elementwise",
        "//backends/llvm:inspection",
        "//backends/llvm:unit",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:function_ref",
        "@llvm//:aarch64",
        "@llvm//:x86",
    ],
)

genrule(
    name = "soft_float",
    srcs = ["codegen/soft_float.cc"],
    outs = ["soft_float.bc"],
    cmd = "$(CC) --no-default-config -std=c++20 -Wall -Wextra -Werror -O2 -fPIC -ffreestanding " +
          "-fno-exceptions -ffp-contract=off -emit-llvm -c $< -o $@",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
)

# Nothing links this. It gives editors and clang-tidy a compile command for the file.
cc_library(
    name = "soft_float_for_tools",
    srcs = ["codegen/soft_float.cc"],
    copts = ["-ffreestanding"],
    linkstatic = True,
)

cc_embed(
    name = "soft_float_bitcode",
    files = {"SoftFloatBitcode": ":soft_float"},
    namespace = "argot::cpu",
)

cc_library(
    name = "pages",
    srcs = ["pages.cc"],
    hdrs = ["pages.h"],
    visibility = ["//bench/cpu:__pkg__"],
)
