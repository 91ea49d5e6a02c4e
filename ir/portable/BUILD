load("//tools/build:python_test.bzl", "python_test")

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

exports_files(["include/argot/ir.h"])

# The public C header. It depends on nothing.
cc_library(
    name = "header",
    hdrs = ["include/argot/ir.h"],
    includes = ["include"],
)

cc_library(
    name = "portable",
    srcs = [
        "decode.cc",
        "encode.cc",
    ],
    hdrs = [
        "decode.h",
        "encode.h",
    ],
    deps = [
        ":header",
        "//ir",
        "//ir/verify",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "outline",
    testonly = True,
    srcs = ["outline.c"],
    hdrs = ["outline.h"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    deps = [":header"],
)

cc_test(
    name = "portable_test",
    size = "small",
    srcs = ["portable_test.cc"],
    deps = [
        ":header",
        ":outline",
        ":portable",
        "//ir/text",
        "@googletest//:gtest_main",
    ],
)

python_test(
    name = "reference_test",
    size = "small",
    data = [
        "include/argot/ir.h",
        "//docs:portable-ir.md",
        "//ir:opcodes.def",
    ],
    main = "reference.py",
)
