load("//backends/api:plugin.bzl", "argot_plugin")
load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//tools/build:embed.bzl", "cc_embed")

argot_plugin(
    name = "ptx",
    srcs = [
        "dialect.cc",
        "dialect.h",
        "plugin.cc",
        "report.cc",
        "report.h",
        "toolkit.cc",
        "toolkit.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":device",
        ":libdevice",
        ":occupancy",
        "//backends/llvm/simt:choose_architecture",
        "//backends/llvm/simt:kernel_report",
        "//backends/llvm/simt:target",
        "@abseil//:strings",
        "@llvm//:nvptx",
    ],
)

cc_embed(
    name = "libdevice",
    files = {"Libdevice": "@cuda//:libdevice"},
    namespace = "argot::ptx",
)

cc_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = [
        "architectures.h",
        "cuda_api.h",
        "device.h",
    ],
    visibility = ["//bench/gpu:__pkg__"],
    deps = [
        "//backends/api:sdk",
        "//backends/llvm/simt:device",
        "@abseil//:strings",
    ],
)

cc_binary(
    name = "libmock_cuda.so",
    testonly = True,
    srcs = ["mock_cuda.cc"],
    linkopts = ["-Wl,-soname,libcuda.so.1"],
    linkshared = True,
    visibility = [
        "//bench/gpu:__pkg__",
        "//tests/python:__pkg__",
    ],
    deps = [
        "//backends/llvm/simt/testing:mock_gpu",
        "@cuda//:headers",
    ],
)

cc_test(
    name = "device_test",
    size = "small",
    srcs = ["device_test.cc"],
    data = [":libmock_cuda.so"],
    env = {"MOCK_DRIVER": "$(rootpath :libmock_cuda.so)"},
    deps = [
        ":device",
        "//backends/llvm/simt/testing:device_suite",
        "@cuda//:headers",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "codegen_test",
    srcs = ["codegen_test.cc"],
    data = [
        ":ptx",
        "@cuda//:cuobjdump",
        "@cuda//:nvdisasm",
        "@cuda//:ptxas",
    ],
    env = plugin_env(["ptx"]) | {
        "CUOBJDUMP": "$(rootpath @cuda//:cuobjdump)",
        "NVDISASM": "$(rootpath @cuda//:nvdisasm)",
        "PTXAS": "$(rootpath @cuda//:ptxas)",
    },
    deps = [
        ":device",
        "//backends/llvm/simt:arguments",
        "//backends/llvm/simt/testing:codegen",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "occupancy",
    srcs = ["occupancy.cc"],
    hdrs = ["occupancy.h"],
    deps = [
        "//backends/llvm/simt:occupancy",
        "//support",
    ],
)

cc_test(
    name = "occupancy_test",
    size = "small",
    srcs = [
        "architectures.h",
        "occupancy_test.cc",
    ],
    deps = [
        ":occupancy",
        "@cuda//:headers",
        "@googletest//:gtest_main",
    ],
)
