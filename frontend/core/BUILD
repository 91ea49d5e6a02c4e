load("//tools/build:embed.bzl", "cc_embed")

package(default_visibility = ["//frontend:__subpackages__"])

genrule(
    name = "joined",
    srcs = glob(["*.slang"]),
    outs = ["core.txt"],
    cmd = "cat $(SRCS) > $@",
)

cc_embed(
    name = "text",
    files = {"CoreText": ":joined"},
    namespace = "argot::frontend",
)

cc_library(
    name = "core",
    srcs = ["core_library.cc"],
    hdrs = ["core_library.h"],
    deps = [
        ":text",
        "//frontend/check",
        "//frontend/lex",
        "//frontend/parse",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)
