package(default_visibility = ["//backends:__subpackages__"])

cc_library(
    name = "elementwise",
    srcs = ["elementwise.cc"],
    hdrs = ["elementwise.h"],
    deps = [
        "//backends/api:sdk",
        "//ir",
        "//support",
        "@llvm//:core",
    ],
)

cc_library(
    name = "unit",
    srcs = [
        "optimize.cc",
        "source_lines.cc",
        "unit.cc",
    ],
    hdrs = [
        "optimize.h",
        "source_lines.h",
        "unit.h",
    ],
    deps = [
        "//backends/api:sdk",
        "//support",
        "@llvm//:core",
    ],
)

cc_library(
    name = "inspection",
    srcs = ["inspection.cc"],
    hdrs = ["inspection.h"],
    deps = [
        ":unit",
        "//backends/api:rehearsal",
        "//backends/api:sdk",
        "@abseil//:strings",
        "@llvm//:core",
    ],
)

cc_library(
    name = "link",
    srcs = ["link.cc"],
    hdrs = ["link.h"],
    deps = [
        "//backends/api:sdk",
        "//support",
        "@abseil//:cleanup",
        "@llvm//:lld",
    ],
)

cc_test(
    name = "llvm_test",
    srcs = ["llvm_test.cc"],
    # LLVM has no frame pointers, and a suppressed leak is known by its stack.
    env = {"ASAN_OPTIONS": "fast_unwind_on_malloc=0"},
    deps = [
        ":elementwise",
        ":unit",
        "//ir",
        "//support",
        "@googletest//:gtest_main",
        "@llvm//:x86",
    ],
)
