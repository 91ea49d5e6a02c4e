sh_binary(
    name = "sanitized",
    srcs = ["sanitized.sh"],
    data = ["leaks.supp"],
    visibility = ["//visibility:public"],
)
