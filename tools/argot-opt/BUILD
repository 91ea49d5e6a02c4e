cc_library(
    name = "named_passes",
    srcs = ["named_passes.cc"],
    hdrs = ["named_passes.h"],
    deps = [
        "//ir",
        "//ir/interpret:sample_run",
        "//ir/verify",
        "//passes:effects",
        "//passes:inline_calls",
        "//passes:pipeline",
        "//passes:promote_variables",
        "//passes:remove_dead_code",
        "//passes:remove_unused",
        "//passes:simplify",
        "//passes:unroll_loops",
        "//passes/legalize:apply_layout",
        "//passes/legalize:bounds_checks",
        "//passes/legalize:dynamic_indexing",
        "//passes/legalize:expand_unsupported",
        "//passes/legalize:localize_globals",
        "//passes/legalize:lower_textures",
        "//passes/legalize:resolve_resources",
        "//passes/legalize:single_level_exits",
    ],
)

cc_binary(
    name = "argot-opt",
    srcs = ["main.cc"],
    deps = [
        ":named_passes",
        "//frontend",
        "//ir/text",
        "//ir/verify",
        "//passes/autodiff",
        "//support",
        "//support:files",
    ],
)

cc_library(
    name = "file_test",
    testonly = True,
    srcs = ["file_test.cc"],
    visibility = ["//:__subpackages__"],
    deps = [
        ":named_passes",
        "//ir/portable",
        "//ir/text",
        "//support",
        "@abseil//:strings",
    ],
)
