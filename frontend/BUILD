cc_library(
    name = "frontend",
    srcs = [
        "frontend.cc",
        "module_loader.cc",
        "module_loader.h",
    ],
    hdrs = ["frontend.h"],
    visibility = [
        "//compiler:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//frontend/check",
        "//frontend/core",
        "//frontend/lex",
        "//frontend/lower",
        "//frontend/parse",
        "//frontend/preprocess",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)
