load("//tools/argot-opt:file_test.bzl", "ir_file_test")

package(default_visibility = [
    "//:__pkg__",
    "//backends:__subpackages__",
    "//bench:__subpackages__",
    "//compiler:__subpackages__",
    "//examples:__subpackages__",
    "//frontend:__subpackages__",
    "//ir:__subpackages__",
    "//passes:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(
    ["opcodes.def"],
    visibility = ["//ir/portable:__pkg__"],
)

cc_library(
    name = "ir",
    srcs = [
        "builder.cc",
        "call_graph.cc",
        "constants.cc",
        "evaluate.cc",
        "fold.cc",
        "function.cc",
        "module.cc",
        "opcode.cc",
        "rewriter.cc",
        "types.cc",
    ],
    hdrs = [
        "builder.h",
        "call_graph.h",
        "constants.h",
        "evaluate.h",
        "fold.h",
        "function.h",
        "library.h",
        "limits.h",
        "module.h",
        "opcode.h",
        "rewriter.h",
        "stable_vector.h",
        "types.h",
        "value.h",
    ],
    textual_hdrs = ["opcodes.def"],
    deps = [
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:function_ref",
        "@abseil//:hash",
        "@abseil//:inlined_vector",
    ],
)

cc_library(
    name = "derivatives",
    srcs = ["derivatives.cc"],
    hdrs = ["derivatives.h"],
    deps = [
        ":ir",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "kernel_output",
    srcs = ["kernel_output.cc"],
    hdrs = ["kernel_output.h"],
    deps = [":ir"],
)

cc_test(
    name = "ir_test",
    size = "small",
    srcs = ["ir_test.cc"],
    deps = [
        ":ir",
        "//ir/text",
        "@googletest//:gtest_main",
    ],
)

ir_file_test(
    name = "file_test",
    files = glob(["testdata/*.test"]),
)
