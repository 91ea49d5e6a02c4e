load("//third_party:vulkan/testing.bzl", "VULKAN_TEST_ENV")

package(default_visibility = ["//backends/spirv:__pkg__"])

cc_library(
    name = "vulkan",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "device.h",
            "*_test.cc",
        ],
    ),
    hdrs = ["device.h"],
    deps = [
        "//backends/api:sdk",
        "//backends/spirv:common",
        "//ir",
        "//support",
        "@spirv_headers",
        "@vulkan//:headers",
    ],
)

cc_test(
    name = "device_test",
    size = "small",
    srcs = ["device_test.cc"],
    env = VULKAN_TEST_ENV,
    deps = [
        ":vulkan",
        "//backends/api:sdk",
        "@googletest//:gtest_main",
    ],
)
