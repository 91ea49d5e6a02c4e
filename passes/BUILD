load("//tools/argot-opt:file_test.bzl", "ir_file_test")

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
    name = "explain_loops",
    srcs = ["explain_loops.cc"],
    hdrs = ["explain_loops.h"],
    deps = [
        ":remarks",
        ":structure",
        "//ir",
    ],
)

cc_library(
    name = "effects",
    srcs = ["effects.cc"],
    hdrs = ["effects.h"],
    deps = ["//ir"],
)

cc_library(
    name = "structure",
    srcs = ["structure.cc"],
    hdrs = ["structure.h"],
    deps = ["//ir"],
)

cc_library(
    name = "remove_dead_code",
    srcs = ["remove_dead_code.cc"],
    hdrs = ["remove_dead_code.h"],
    deps = [
        ":effects",
        ":structure",
        "//ir",
    ],
)

cc_library(
    name = "promote_variables",
    srcs = [
        "promote_variables.cc",
        "variable_tree.cc",
        "variable_tree.h",
    ],
    hdrs = ["promote_variables.h"],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
    ],
)

cc_library(
    name = "simplify",
    srcs = [
        "construct_closer.cc",
        "construct_closer.h",
        "invariant_params.cc",
        "invariant_params.h",
        "peephole.cc",
        "peephole.h",
        "simplifier.cc",
        "simplify.cc",
        "value_table.cc",
        "value_table.h",
    ],
    hdrs = [
        "simplifier.h",
        "simplify.h",
    ],
    deps = [
        ":effects",
        ":remove_dead_code",
        ":structure",
        "//ir",
        "@abseil//:flat_hash_map",
    ],
)

cc_library(
    name = "unroll_loops",
    srcs = [
        "unroll_candidates.cc",
        "unroll_candidates.h",
        "unroll_loops.cc",
    ],
    hdrs = ["unroll_loops.h"],
    deps = [
        ":effects",
        ":remarks",
        ":remove_dead_code",
        ":simplify",
        "//ir",
        "//support",
        "@abseil//:flat_hash_set",
    ],
)

cc_library(
    name = "inline_calls",
    srcs = ["inline_calls.cc"],
    hdrs = ["inline_calls.h"],
    deps = [
        ":remarks",
        ":unroll_loops",
        "//ir",
        "//support",
    ],
)

cc_library(
    name = "mask_surplus",
    srcs = ["mask_surplus.cc"],
    hdrs = ["mask_surplus.h"],
    deps = ["//ir"],
)

cc_library(
    name = "remove_unused",
    srcs = ["remove_unused.cc"],
    hdrs = ["remove_unused.h"],
    deps = ["//ir"],
)

cc_library(
    name = "specialize_functions",
    srcs = [
        "specialize/clone.cc",
        "specialize/clone.h",
        "specialize/sensitivity.cc",
        "specialize/sensitivity.h",
        "specialize_functions.cc",
    ],
    hdrs = ["specialize_functions.h"],
    deps = [
        ":effects",
        ":promote_variables",
        ":remarks",
        ":simplify",
        ":unroll_loops",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "specialize_functions_test",
    size = "small",
    srcs = ["specialize_functions_test.cc"],
    deps = [
        ":specialize_functions",
        "//ir/text",
        "//ir/text:print",
        "//ir/verify",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    implementation_deps = ["//support:blame"],
    deps = [
        ":effects",
        ":inline_calls",
        ":promote_variables",
        ":remarks",
        ":remove_unused",
        ":simplify",
        ":specialize_functions",
        ":unroll_loops",
        "//ir",
        "//passes/legalize:apply_layout",
        "//passes/legalize:bounds_checks",
        "//passes/legalize:dynamic_indexing",
        "//passes/legalize:expand_unsupported",
        "//passes/legalize:localize_globals",
        "//passes/legalize:lower_textures",
        "//passes/legalize:resolve_resources",
        "//passes/legalize:single_level_exits",
        "//support",
    ],
)

cc_test(
    name = "pipeline_test",
    size = "small",
    srcs = ["pipeline_test.cc"],
    deps = [
        ":pipeline",
        "//ir",
        "//ir/text",
        "//ir/verify",
        "//support",
        "//support:large_stack",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

ir_file_test(
    name = "file_test",
    files = glob(["testdata/*.test"]),
)
