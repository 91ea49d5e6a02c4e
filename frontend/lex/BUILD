package(default_visibility = ["//frontend:__subpackages__"])

cc_library(
    name = "lex",
    srcs = [
        "lexer.cc",
        "literals.cc",
        "names.cc",
        "token.cc",
    ],
    hdrs = [
        "lexer.h",
        "literals.h",
        "names.h",
        "operators.h",
        "token.h",
    ],
    textual_hdrs = ["keywords.def"],
    deps = [
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)
