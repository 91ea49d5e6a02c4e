load("//backends/api:plugin.bzl", "argot_plugin")
load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//tools/build:embed.bzl", "cc_embed")

argot_plugin(
    name = "amdgpu",
    srcs = [
        "dialect.cc",
        "dialect.h",
        "link.cc",
        "link.h",
        "plugin.cc",
        "report.cc",
        "report.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":device",
        ":ocml",
        "//backends/llvm:link",
        "//backends/llvm/simt:choose_architecture",
        "//backends/llvm/simt:kernel_report",
        "//backends/llvm/simt:target",
        "//support",
        "@abseil//:strings",
        "@llvm//:amdgpu",
    ],
)

cc_embed(
    name = "ocml",
    files = {"Ocml": "@rocm//:ocml.bc"},
    namespace = "argot::amdgpu",
)

cc_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = [
        "architectures.h",
        "device.h",
        "hip_api.h",
    ],
    deps = [
        "//backends/api:sdk",
        "//backends/llvm/simt:device",
    ],
)

cc_binary(
    name = "libmock_hip.so",
    testonly = True,
    srcs = ["mock_hip.cc"],
    linkopts = ["-Wl,-soname,libamdhip64.so.7"],
    linkshared = True,
    deps = ["//backends/llvm/simt/testing:mock_gpu"],
)

cc_test(
    name = "device_test",
    size = "small",
    srcs = ["device_test.cc"],
    data = [":libmock_hip.so"],
    env = {"MOCK_DRIVER": "$(rootpath :libmock_hip.so)"},
    deps = [
        ":device",
        "//backends/llvm/simt/testing:device_suite",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "codegen_test",
    srcs = ["codegen_test.cc"],
    data = [
        ":amdgpu",
        "@llvm//:llvm-readelf",
    ],
    env = plugin_env(["amdgpu"]) | {"READELF": "$(rootpath @llvm//:llvm-readelf)"},
    deps = [
        ":device",
        "//backends/llvm/simt:arguments",
        "//backends/llvm/simt/testing:codegen",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
