package(default_visibility = ["//frontend:__subpackages__"])

cc_library(
    name = "preprocess",
    srcs = [
        "condition.cc",
        "file_finder.cc",
        "macros.cc",
        "preprocessor.cc",
    ],
    hdrs = [
        "condition.h",
        "file_finder.h",
        "files.h",
        "macros.h",
        "preprocessor.h",
    ],
    deps = [
        "//frontend/lex",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:strings",
    ],
)
