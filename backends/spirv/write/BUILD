package(default_visibility = ["//backends/spirv:__pkg__"])

cc_library(
    name = "write",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["write_module.h"],
    ),
    hdrs = ["write_module.h"],
    deps = [
        "//backends/api:sdk",
        "//backends/spirv:common",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:inlined_vector",
        "@spirv_headers",
    ],
)
