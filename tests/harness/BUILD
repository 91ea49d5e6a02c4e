load(":kernel_test.bzl", "kernel_test")

package(
    default_testonly = True,
    default_visibility = ["//visibility:public"],
)

# argot-check-backend ships with it.
cc_library(
    name = "harness",
    testonly = False,
    srcs = [
        "harness.cc",
        "kernel_case.cc",
    ],
    hdrs = [
        "harness.h",
        "kernel_case.h",
    ],
    deps = [
        "//backends/api:host",
        "//compiler",
        "//compiler:program",
        "//runtime",
        "//runtime:interpreter_backend",
        "//support",
        "//support:status_macros",
        "//tools/run",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "kernel_test_main",
    srcs = ["kernel_test_main.cc"],
    deps = [
        ":harness",
        "//support:files",
        "//support:status_macros",
        "@abseil//:strings",
        "@googletest//:gtest",
    ],
)

kernel_test(
    name = "sample_test",
    size = "small",
    srcs = ["sample.ir"],
    target = "interpreter",
)

cc_test(
    name = "harness_test",
    size = "small",
    srcs = ["harness_test.cc"],
    data = ["sample.ir"],
    deps = [
        ":harness",
        "//support:files",
        "@googletest//:gtest_main",
    ],
)
