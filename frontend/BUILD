cc_library(
    name = "frontend",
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
