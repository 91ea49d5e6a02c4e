package(
    default_testonly = True,
    default_visibility = [
        "//backends/amdgpu:__pkg__",
        "//backends/ptx:__pkg__",
    ],
)

cc_library(
    name = "codegen",
    srcs = ["codegen.cc"],
    hdrs = ["codegen.h"],
    data = ["//backends/llvm/simt:kernels"],
    deps = [
        "//support",
        "//support:files",
        "//tests/harness",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "mock_gpu",
    hdrs = ["mock_gpu.h"],
    visibility = [
        "//backends:__subpackages__",
        "//bench/gpu:__pkg__",
        "//tests/python:__pkg__",
    ],
)

cc_library(
    name = "device_suite",
    srcs = ["device_suite.cc"],
    hdrs = ["device_suite.h"],
    deps = [
        ":mock_gpu",
        "//backends/api:sdk",
        "//backends/llvm/simt:device",
        "@googletest//:gtest",
    ],
    alwayslink = True,
)
