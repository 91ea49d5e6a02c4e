package(default_visibility = [
    "//bench:__subpackages__",
    "//compiler:__subpackages__",
    "//examples:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# What compiling gives. The runtime needs no more than this.
cc_library(
    name = "program",
    srcs = ["reflection.cc"],
    hdrs = [
        "program.h",
        "reflection.h",
    ],
    deps = [
        "//backends/api:host",
        "//ir",
        "//support",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    deps = [
        ":program",
        "//support",
        "@nlohmann_json//:json",
    ],
)

cc_library(
    name = "compiler",
    srcs = [
        "code_generator.cc",
        "compilation.cc",
    ],
    hdrs = [
        "code_generator.h",
        "compilation.h",
        "options.h",
    ],
    implementation_deps = [
        "//passes:mask_surplus",
        "//support:blame",
        "//support:large_stack",
    ],
    deps = [
        ":program",
        "//backends/api:host",
        "//backends/api:sdk",
        "//compiler/report:observer",
        "//frontend",
        "//graph/module",
        "//ir",
        "//ir/portable",
        "//ir/text",
        "//ir/verify",
        "//passes:explain_loops",
        "//passes:pipeline",
        "//passes:remarks",
        "//passes:specialize_functions",
        "//passes/autodiff",
        "//support",
        "//support:files",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "compilation_test",
    size = "small",
    srcs = ["compilation_test.cc"],
    data = ["//backends/api/testing:echo"],
    deps = [
        ":compiler",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "archive",
    srcs = ["archive.cc"],
    hdrs = ["archive.h"],
    visibility = ["//visibility:private"],
    deps = [
        "@abseil//:statusor",
        "@abseil//:strings",
        "@blake3",
    ],
)

cc_library(
    name = "saved_program",
    srcs = ["saved_program.cc"],
    hdrs = ["saved_program.h"],
    deps = [
        ":archive",
        ":program",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "cache",
    srcs = [
        "build_id.cc",
        "cached_build.cc",
        "disk_cache.cc",
    ],
    hdrs = [
        "build_id.h",
        "cached_build.h",
        "disk_cache.h",
    ],
    deps = [
        ":archive",
        ":compiler",
        ":json",
        ":program",
        ":saved_program",
        "//backends/api:host",
        "//support",
        "//support:files",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_test(
    name = "cache_test",
    size = "small",
    srcs = ["cache_test.cc"],
    data = ["//backends/api/testing:echo"],
    deps = [
        ":cache",
        ":saved_program",
        "//support:files",
        "@googletest//:gtest_main",
    ],
)
