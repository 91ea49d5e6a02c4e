package(default_visibility = ["//backends/spirv:__pkg__"])

cc_library(
    name = "vulkan",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["device.h"],
    ),
    hdrs = ["device.h"],
    deps = [
        "//backends/api:sdk",
        "//backends/spirv:common",
        "//ir",
        "@spirv_headers",
        "@vulkan//:headers",
    ],
)
