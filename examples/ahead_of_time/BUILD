load("//tools/build:cpu_library.bzl", "argot_cpu_library")

argot_cpu_library(
    name = "particles",
    src = "particles.slang",
)

cc_binary(
    name = "ahead_of_time",
    srcs = ["main.c"],
    deps = [":particles"],
)

sh_test(
    name = "ahead_of_time_test",
    size = "small",
    srcs = ["ahead_of_time"],
)
