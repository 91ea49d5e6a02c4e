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
    name = "interpret",
    srcs = [
        "bytes.cc",
        "checker.cc",
        "checker.h",
        "interpret.cc",
        "machine.cc",
        "machine.h",
        "operations.cc",
        "operations.h",
        "ordering.cc",
        "ordering.h",
        "shadow.cc",
        "shadow.h",
        "used_parts.cc",
        "used_parts.h",
        "wave.cc",
        "wave.h",
    ],
    hdrs = [
        "bytes.h",
        "interpret.h",
    ],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "sample_run",
    srcs = ["sample_run.cc"],
    hdrs = ["sample_run.h"],
    deps = [
        ":interpret",
        "//ir",
        "//ir/verify",
        "//support",
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "interpret_test",
    size = "small",
    srcs = ["interpret_test.cc"],
    deps = [
        ":interpret",
        ":sample_run",
        "//ir/text",
        "//support",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
