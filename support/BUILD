package(default_visibility = ["//visibility:public"])

cc_library(
    name = "support",
    srcs = [
        "check.cc",
        "diagnostics.cc",
        "half.cc",
        "phase_timer.cc",
        "source.cc",
        "work_counter.cc",
    ],
    hdrs = [
        "arena.h",
        "check.h",
        "diagnostics.h",
        "half.h",
        "id.h",
        "phase_timer.h",
        "source.h",
        "source_loc.h",
        "trace_span.h",
        "work_counter.h",
    ],
    deps = [
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    deps = ["@abseil//:status"],
)

cc_library(
    name = "version",
    hdrs = ["version.h"],
)

cc_library(
    name = "blame",
    srcs = ["blame.cc"],
    hdrs = ["blame.h"],
    deps = [
        ":support",
        "@abseil//:cleanup",
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "large_stack",
    srcs = ["large_stack.cc"],
    hdrs = ["large_stack.h"],
    deps = ["@abseil//:function_ref"],
)

cc_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    deps = [
        "@abseil//:status",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "support_test",
    size = "small",
    srcs = ["support_test.cc"],
    deps = [
        ":support",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
