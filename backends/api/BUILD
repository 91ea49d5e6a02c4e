package(default_visibility = [
    "//:__pkg__",
    "//backends/api:__subpackages__",
    "//compiler:__subpackages__",
    "//examples:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

exports_files(["exports.lds"])

filegroup(
    name = "public_headers",
    srcs = glob(["include/argot/*"]),
)

# All that a plugin needs. It holds no code.
cc_library(
    name = "sdk",
    hdrs = [":public_headers"],
    includes = ["include"],
    visibility = ["//visibility:public"],
    deps = ["//ir/portable:header"],
)

# What the built-in plugins add to the SDK: a hidden copy of the IR, to decode into.
cc_library(
    name = "builtin",
    srcs = ["builtin.cc"],
    hdrs = ["builtin.h"],
    visibility = [
        "//backends:__subpackages__",
        "//runtime:__pkg__",
    ],
    deps = [
        ":sdk",
        "//ir",
        "//ir/portable",
        "//support",
    ],
)

# The host's side of the interface.
cc_library(
    name = "host",
    srcs = [
        "call.cc",
        "loader.cc",
        "plugin.cc",
        "text.cc",
    ],
    hdrs = [
        "call.h",
        "loader.h",
        "text.h",
        "widen.h",
    ],
    visibility = [
        "//backends:__subpackages__",
        "//bench:__subpackages__",
        "//compiler:__subpackages__",
        "//examples:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":sdk",
        "//support",
        "@abseil//:status",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "api_test",
    size = "small",
    srcs = ["api_test.cc"],
    data = ["//backends/api/testing:echo"],
    deps = [
        ":host",
        "@googletest//:gtest_main",
    ],
)

# How the built-in plugins give their listings source lines.
cc_library(
    name = "rehearsal",
    srcs = ["rehearsal.cc"],
    hdrs = ["rehearsal.h"],
    visibility = ["//backends:__subpackages__"],
    deps = [
        ":sdk",
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)
