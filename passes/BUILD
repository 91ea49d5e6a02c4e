package(default_visibility = [
    "//:__pkg__",
    "//backends:__subpackages__",
    "//bench:__subpackages__",
    "//compiler:__subpackages__",
    "//examples:__subpackages__",
    "//passes:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "remarks",
    hdrs = ["remarks.h"],
    deps = [
        "//support",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    deps = [
        ":remarks",
        "//ir",
        "//passes/legalize:apply_layout",
        "//passes/legalize:bounds_checks",
        "//passes/legalize:dynamic_indexing",
        "//passes/legalize:expand_unsupported",
        "//passes/legalize:localize_globals",
        "//passes/legalize:resolve_resources",
        "//passes/legalize:single_level_exits",
        "//support",
        "@abseil//:function_ref",
    ],
)
