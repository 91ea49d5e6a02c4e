load("//backends/api:plugin.bzl", "argot_plugin")
load(":simulated_test.bzl", "simulated_test")

package(default_testonly = True)

cc_library(
    name = "scheduler",
    srcs = [
        "fiber.cc",
        "fiber.h",
        "scheduler.cc",
    ],
    hdrs = ["scheduler.h"],
)

cc_test(
    name = "scheduler_test",
    size = "small",
    srcs = ["scheduler_test.cc"],
    deps = [
        ":scheduler",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "simulator",
    srcs = [
        "arithmetic.cc",
        "arithmetic.h",
        "plugin.cc",
        "retarget.cc",
        "retarget.h",
    ],
    hdrs = ["plugin.h"],
    deps = [
        ":scheduler",
        "//backends/api:sdk",
        "//backends/llvm:unit",
        "//backends/llvm/simt:device",
        "@llvm//:x86",
    ],
)

[
    argot_plugin(
        name = target,
        srcs = [target + ".cc"],
        data = ["//backends/" + target],
        visibility = ["//:__subpackages__"],
        deps = [":simulator"],
    )
    for target in [
        "amdgpu",
        "ptx",
    ]
]

simulated_test(
    name = "kernels_test",
    srcs = ["//backends/llvm/simt:kernels"],
)

cc_test(
    name = "random_waves_test",
    srcs = ["random_waves_test.cc"],
    data = [
        ":amdgpu",
        ":ptx",
    ],
    env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/" + package_name()},
    deps = [
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
