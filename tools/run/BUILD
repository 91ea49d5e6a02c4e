package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# The values and files of argot-run's -bind and -save.
cc_library(
    name = "run",
    srcs = [
        "bindings.cc",
        "npy.cc",
    ],
    hdrs = [
        "bindings.h",
        "npy.h",
    ],
    deps = [
        "//ir",
        "//runtime",
        "//support:files",
        "//support:status_macros",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)
