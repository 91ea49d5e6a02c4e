package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# The values and files of argot-run's -bind, -save and -compare.
cc_library(
    name = "run",
    srcs = [
        "bindings.cc",
        "child.cc",
        "compare_targets.cc",
        "npy.cc",
        "picture.cc",
        "picture.h",
        "same_output.cc",
        "values.cc",
        "values.h",
    ],
    hdrs = [
        "bindings.h",
        "child.h",
        "compare_targets.h",
        "npy.h",
        "same_output.h",
    ],
    deps = [
        "//backends/api:sdk",
        "//ir",
        "//runtime",
        "//support",
        "//support:files",
        "//support:status_macros",
        "@abseil//:cleanup",
        "@abseil//:function_ref",
        "@abseil//:statusor",
        "@abseil//:str_format",
        "@abseil//:strings",
        "@libpng",
    ],
)
