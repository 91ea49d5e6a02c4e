load("//backends/llvm/simt/simulator:simulated_test.bzl", "simulated_test")

package(default_visibility = [
    "//bench:__pkg__",
    "//tests/gpu_bundle:__pkg__",
])

exports_files(["kernels_test.slang"])

filegroup(
    name = "twin_sources",
    srcs = [
        "compile_twins.sh",
        "twins.cu",
    ],
)

sh_binary(
    name = "run",
    srcs = ["run.sh"],
    data = [
        ":race",
        ":twin_sources",
        "//backends/amdgpu",
        "//backends/ptx",
        "//backends/spirv",
        "//bench/cpu:kernels",
    ],
)

cc_library(
    name = "sass",
    srcs = ["sass.cc"],
    hdrs = ["sass.h"],
    deps = [
        "//bench:method",
        "//support:files",
        "//support:status_macros",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "twins",
    srcs = ["twins.cc"],
    hdrs = ["twins.h"],
    deps = [
        "//backends/ptx:device",
        "//bench/cpu:harness",
        "//support:files",
        "//support:status_macros",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_binary(
    name = "race",
    srcs = [
        "code_table.cc",
        "code_table.h",
        "main.cc",
    ],
    deps = [
        ":sass",
        ":twins",
        "//bench:method",
        "//bench/cpu:harness",
        "//support:status_macros",
        "//tools/cli:command_line",
        "//tools/cli:tool",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "gpu_test",
    size = "small",
    srcs = ["gpu_test.cc"],
    data = [
        "//backends/ptx:libmock_cuda.so",
        "@cuda//:nvdisasm",
        "@cuda//:ptxas",
    ],
    env = {
        "MOCK_DRIVER": "$(rootpath //backends/ptx:libmock_cuda.so)",
        "PTXAS": "$(rootpath @cuda//:ptxas)",
    },
    deps = [
        ":sass",
        ":twins",
        "//backends/llvm/simt/testing:mock_gpu",
        "//support:files",
        "@googletest//:gtest_main",
    ],
)

simulated_test(
    name = "kernels_test",
    srcs = ["kernels_test.slang"],
    architectures = [
        "gfx1201",
        "sm_90",
    ],
    data = ["//bench/cpu:kernels"],
)
