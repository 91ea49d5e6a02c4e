package(default_visibility = ["//backends/cpu:__subpackages__"])

# What the code generator knows of a kernel before it starts. It needs no LLVM.
cc_library(
    name = "analysis",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:inlined_vector",
    ],
)

cc_test(
    name = "analysis_test",
    size = "small",
    srcs = ["analysis_test.cc"],
    deps = [
        ":analysis",
        "//ir/interpret:sample_run",
        "//ir/text",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
