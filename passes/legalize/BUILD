package(default_visibility = [
    "//backends:__subpackages__",
    "//compiler:__subpackages__",
    "//examples:__subpackages__",
    "//passes:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "apply_layout",
    srcs = [
        "apply_layout.cc",
        "type_layout.cc",
        "type_layout.h",
    ],
    hdrs = ["apply_layout.h"],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
    ],
)

cc_library(
    name = "resolve_resources",
    srcs = ["resolve_resources.cc"],
    hdrs = ["resolve_resources.h"],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
    ],
)

cc_library(
    name = "single_level_exits",
    srcs = ["single_level_exits.cc"],
    hdrs = ["single_level_exits.h"],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
    ],
)
