package(default_visibility = ["//tools:__subpackages__"])

cc_library(
    name = "bench",
    srcs = ["generate.cc"],
    hdrs = ["commands.h"],
    deps = [
        "//bench:workloads",
        "//support:status_macros",
        "//tools/cli:command_line",
        "//tools/cli:tool",
        "@abseil//:status",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)
