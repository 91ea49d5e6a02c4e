cc_library(
    name = "graph",
    srcs = [
        "orders.cc",
        "schedule.cc",
    ],
    hdrs = [
        "orders.h",
        "schedule.h",
    ],
    visibility = ["//python:__pkg__"],
    deps = [
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "graph_test",
    size = "small",
    srcs = ["graph_test.cc"],
    deps = [
        ":graph",
        "@googletest//:gtest_main",
    ],
)
