load("//backends/api:plugin.bzl", "argot_plugin")
load("//tests/harness:kernel_test.bzl", "plugin_env")

package(default_visibility = ["//backends/spirv:__subpackages__"])

# What the code generator and the device share.
cc_library(
    name = "common",
    srcs = [
        "features.cc",
        "image_formats.cc",
        "options.cc",
    ],
    hdrs = [
        "features.h",
        "image_formats.h",
        "options.h",
        "push_constants.h",
        "shared_library.h",
    ],
    linkopts = ["-ldl"],
    textual_hdrs = ["features.def"],
    deps = [
        "//backends/api:sdk",
        "//ir",
        "@spirv_headers",
    ],
)

cc_library(
    name = "compile",
    srcs = [
        "compile.cc",
        "report.cc",
        "report.h",
        "tools.cc",
        "tools.h",
    ],
    hdrs = ["compile.h"],
    deps = [
        ":common",
        "//backends/api:rehearsal",
        "//backends/api:sdk",
        "//backends/spirv/raise",
        "//backends/spirv/write",
        "//ir",
        "@abseil//:strings",
        "@spirv_tools//:headers",
    ],
)

argot_plugin(
    name = "spirv",
    srcs = ["plugin.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":common",
        ":compile",
        "//backends/api:builtin",
        "//backends/spirv/vulkan",
    ],
)

cc_test(
    name = "spirv_test",
    srcs = ["spirv_test.cc"],
    data = [
        ":spirv",
        "//tests/kernels",
    ],
    env = plugin_env(["spirv"]) | {"KERNELS": "$(rootpaths //tests/kernels)"},
    deps = [
        "//support:files",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
