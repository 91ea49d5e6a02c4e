package(default_visibility = ["//compiler:__subpackages__"])

cc_library(
    name = "kernel_analysis",
    hdrs = ["kernel_analysis.h"],
    deps = [
        "//ir",
        "//support",
    ],
)

cc_library(
    name = "lanes",
    srcs = [
        "access_pattern.cc",
        "access_pattern.h",
        "analyze_kernel.cc",
        "follow_wave.cc",
        "follow_wave.h",
        "lane_value.cc",
        "lane_value.h",
    ],
    hdrs = ["analyze_kernel.h"],
    deps = [
        ":kernel_analysis",
        "//ir",
        "@abseil//:flat_hash_map",
        "@abseil//:function_ref",
        "@abseil//:inlined_vector",
    ],
)
