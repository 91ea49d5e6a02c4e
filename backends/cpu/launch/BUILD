package(default_visibility = ["//visibility:public"])

cc_library(
    name = "abi",
    hdrs = ["abi.h"],
)

cc_library(
    name = "launcher",
    srcs = ["launcher.cc"],
    hdrs = ["launcher.h"],
    deps = [
        ":abi",
        "@onetbb",
    ],
)

cc_test(
    name = "launcher_test",
    size = "small",
    srcs = ["launcher_test.cc"],
    deps = [
        ":launcher",
        "@googletest//:gtest_main",
    ],
)
