sh_binary(
    name = "sanitized",
    srcs = ["sanitized.sh"],
    data = [
        "leaks.supp",
        "@llvm//:clang",
    ],
    visibility = ["//visibility:public"],
)
