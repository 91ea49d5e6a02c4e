cc_library(
    name = "frontend",
    srcs = ["placeholder.cc"],
    hdrs = ["frontend.h"],
    visibility = [
        "//compiler:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//ir",
        "//support",
    ],
)
