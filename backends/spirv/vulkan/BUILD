load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//third_party:vulkan/testing.bzl", "LAVAPIPE_LIBRARY", "VULKAN_TEST_ENV")

package(default_visibility = ["//backends/spirv:__pkg__"])

cc_library(
    name = "vulkan",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "faulty_driver.cc",
        ],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//backends/api:sdk",
        "//backends/spirv:common",
        "//ir",
        "//support",
        "@spirv_headers",
        "@vulkan//:headers",
    ],
)

cc_binary(
    name = "libfaulty_driver.so",
    testonly = True,
    srcs = ["faulty_driver.cc"],
    linkopts = ["-ldl"],
    linkshared = True,
    deps = ["@vulkan//:headers"],
)

cc_test(
    name = "device_test",
    size = "small",
    srcs = ["device_test.cc"],
    data = [":libfaulty_driver.so"],
    env = VULKAN_TEST_ENV | {
        "FAULTY_DRIVER": "$(rootpath :libfaulty_driver.so)",
        "SOUND_DRIVER": LAVAPIPE_LIBRARY,
    },
    deps = [
        ":vulkan",
        "//backends/api:sdk",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "foreign_test",
    size = "small",
    srcs = ["foreign_test.cc"],
    data = ["//backends/spirv"],
    env = plugin_env(["spirv"]),
    deps = [
        ":vulkan",
        "//backends/spirv:common",
        "//tests/harness",
        "@googletest//:gtest_main",
    ],
)
