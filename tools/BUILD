package(default_visibility = [
    "//:__pkg__",
    "//bench:__pkg__",
    "//examples:__subpackages__",
    "//tests:__subpackages__",
])

DEPS = [
    "//backends/api:host",
    "//compiler",
    "//compiler:cache",
    "//runtime",
    "//support:status_macros",
    "//tools/cli:command_line",
    "//tools/cli:compile_flags",
    "//tools/cli:cost_flags",
    "//tools/cli:output_paths",
    "//tools/cli:tool",
    "@abseil//:strings",
]

cc_binary(
    name = "argotc",
    srcs = ["argotc.cc"],
    deps = DEPS + [
        "//compiler:json",
        "//support:files",
        "//tools/cli:heap",
    ],
)

cc_binary(
    name = "argot-run",
    srcs = ["argot_run.cc"],
    deps = DEPS + [
        "//ir:kernel_output",
        "//runtime:interpreter_backend",
        "//tools/cli:run_flags",
        "//tools/run",
    ],
)

cc_binary(
    name = "argot-bench",
    srcs = ["argot_bench.cc"],
    deps = [
        "//tools/bench",
        "//tools/cli:tool",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)

cc_binary(
    name = "argot-check-backend",
    srcs = ["argot_check_backend.cc"],
    deps = [
        "//tests/kit",
        "//tools/cli:command_line",
        "//tools/cli:tool",
        "@abseil//:str_format",
        "@abseil//:strings",
    ],
)
