package(default_visibility = ["//frontend:__subpackages__"])

cc_library(
    name = "parse",
    srcs = [
        "declarations.cc",
        "expressions.cc",
        "modifiers.cc",
        "parser.cc",
        "statements.cc",
    ],
    hdrs = [
        "ast.h",
        "parse.h",
        "parser.h",
    ],
    deps = [
        "//frontend/lex",
        "//support",
        "@abseil//:inlined_vector",
        "@abseil//:strings",
    ],
)
