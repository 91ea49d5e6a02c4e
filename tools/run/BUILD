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
        "picture.cc",
        "picture.h",
        "values.cc",
        "values.h",
    ],
    hdrs = [
        "bindings.h",
        "npy.h",
    ],
    deps = [
        "//backends/api:sdk",
        "//ir",
        "//runtime",
        "//support",
        "//support:files",
        "//support:status_macros",
        "@abseil//:cleanup",
        "@abseil//:statusor",
        "@abseil//:strings",
        "@libpng",
    ],
)
