package(default_visibility = [
    "//bench:__subpackages__",
    "//examples:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "tool",
    srcs = ["tool.cc"],
    hdrs = ["tool.h"],
    implementation_deps = ["//support:blame"],
    deps = [
        "//support:version",
        "@abseil//:function_ref",
        "@abseil//:status",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "heap",
    srcs = ["heap.cc"],
    hdrs = ["heap.h"],
)

cc_library(
    name = "output_paths",
    srcs = ["output_paths.cc"],
    hdrs = ["output_paths.h"],
    deps = [
        ":tool",
        "@abseil//:status",
    ],
)

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    deps = [
        ":tool",
        "@abseil//:status",
        "@abseil//:strings",
        "@cli11",
    ],
)

cc_library(
    name = "messages",
    srcs = ["messages.cc"],
    hdrs = ["messages.h"],
    deps = [
        ":tool",
        "//compiler",
        "//compiler:cache",
        "//compiler:json",
        "@abseil//:status",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "plugin_flags",
    srcs = ["plugin_flags.cc"],
    hdrs = ["plugin_flags.h"],
    deps = [
        ":command_line",
        ":messages",
        "//backends/api:host",
        "@abseil//:status",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "compile_flags",
    srcs = ["compile_flags.cc"],
    hdrs = ["compile_flags.h"],
    deps = [
        ":command_line",
        ":messages",
        ":plugin_flags",
        ":tool",
        "//compiler",
        "//support",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "cost_flags",
    srcs = ["cost_flags.cc"],
    hdrs = ["cost_flags.h"],
    deps = [
        ":command_line",
        ":tool",
        "//compiler/report",
        "//support",
        "//support:files",
        "@abseil//:status",
    ],
)

cc_library(
    name = "run_flags",
    srcs = ["run_flags.cc"],
    hdrs = ["run_flags.h"],
    deps = [
        ":command_line",
        ":compile_flags",
        "//runtime",
        "@abseil//:strings",
    ],
)
