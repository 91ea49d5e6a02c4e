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

# The printer alone, which the verifier's messages need.
cc_library(
    name = "print",
    srcs = [
        "print.cc",
        "syntax.cc",
    ],
    hdrs = [
        "print.h",
        "syntax.h",
    ],
    deps = [
        "//ir",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "text",
    srcs = [
        "parse.cc",
        "term_parser.cc",
        "term_parser.h",
        "tokens.cc",
        "tokens.h",
    ],
    hdrs = ["parse.h"],
    deps = [
        ":print",
        "//ir",
        "//ir/verify",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

ir_file_test(
    name = "file_test",
    files = glob(["testdata/*.test"]),
)
