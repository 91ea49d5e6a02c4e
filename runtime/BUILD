package(default_visibility = [
    "//bench:__subpackages__",
    "//examples:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "runtime",
    srcs = [
        "device.cc",
        "fork.cc",
        "kernel.cc",
        "kernel_output.cc",
        "kernel_output.h",
        "record.cc",
        "slot.cc",
        "texture.cc",
    ],
    hdrs = [
        "device.h",
        "fork.h",
        "kernel.h",
        "record.h",
        "slot.h",
        "texture.h",
    ],
    implementation_deps = [
        "//ir:kernel_output",
        "@abseil//:str_format",
    ],
    deps = [
        "//backends/api:host",
        "//backends/api:sdk",
        "//compiler:program",
        "//ir",
        "//support",
        "//support:status_macros",
        "@abseil//:function_ref",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "interpreter_backend",
    srcs = ["interpreter_backend.cc"],
    hdrs = ["interpreter_backend.h"],
    implementation_deps = ["//support:large_stack"],
    deps = [
        "//backends/api:builtin",
        "//backends/api:sdk",
        "//ir",
        "//ir/interpret",
        "//ir/portable",
        "//support",
    ],
)

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = ["runtime_test.cc"],
    deps = [
        ":interpreter_backend",
        ":runtime",
        "//compiler",
        "@googletest//:gtest_main",
    ],
)
