load("//tools/argot-opt:file_test.bzl", "ir_file_test")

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

cc_library(
    name = "bounds_checks",
    srcs = ["bounds_checks.cc"],
    hdrs = ["bounds_checks.h"],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_set",
    ],
)

cc_library(
    name = "dynamic_indexing",
    srcs = ["dynamic_indexing.cc"],
    hdrs = ["dynamic_indexing.h"],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "expand_unsupported",
    srcs = [
        "expand_unsupported.cc",
        "expansions.cc",
        "expansions.h",
    ],
    hdrs = ["expand_unsupported.h"],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "expand_unsupported_test",
    size = "small",
    srcs = ["expand_unsupported_test.cc"],
    deps = [
        ":expand_unsupported",
        "//ir",
        "//ir/text",
        "//ir/verify",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "localize_globals",
    srcs = ["localize_globals.cc"],
    hdrs = ["localize_globals.h"],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
    ],
)

ir_file_test(
    name = "file_test",
    files = glob(["testdata/*.test"]),
)

cc_library(
    name = "lower_textures",
    srcs = [
        "lower_textures.cc",
        "texture_access.cc",
        "texture_access.h",
    ],
    hdrs = ["lower_textures.h"],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
    ],
)
