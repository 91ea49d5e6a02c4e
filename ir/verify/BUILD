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

cc_library(
    name = "verify",
    srcs = [
        "terms.cc",
        "terms.h",
        "typing.cc",
        "typing.h",
        "verify.cc",
    ],
    hdrs = ["verify.h"],
    deps = [
        "//ir",
        "//ir/text:print",
        "//support",
        "@abseil//:flat_hash_set",
        "@abseil//:strings",
    ],
)

ir_file_test(
    name = "file_test",
    files = glob(["testdata/*.test"]),
)

cc_test(
    name = "verify_test",
    size = "small",
    srcs = ["verify_test.cc"],
    deps = [
        ":verify",
        "//ir",
        "//ir/text",
        "@googletest//:gtest_main",
    ],
)
