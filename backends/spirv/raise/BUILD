package(default_visibility = ["//backends/spirv:__pkg__"])

cc_library(
    name = "raise",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["raise.h"],
    ),
    hdrs = ["raise.h"],
    deps = [
        "//backends/api:sdk",
        "//backends/spirv:common",
        "//ir",
        "//support",
        "@abseil//:function_ref",
    ],
)
