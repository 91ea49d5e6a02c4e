load("//tests/harness:kernel_test.bzl", "plugin_env")

package(default_visibility = [
    "//:__pkg__",
    "//bench:__subpackages__",
    "//examples:__subpackages__",
    "//tests:__subpackages__",
])

filegroup(
    name = "public_headers",
    srcs = glob(["include/argot/*"]),
)

cc_library(
    name = "headers",
    hdrs = [":public_headers"],
    includes = ["include"],
    visibility = ["//visibility:private"],
    deps = ["//backends/api:sdk"],
)

cc_binary(
    name = "libargot.so",
    srcs = [
        "boundary.cc",
        "boundary.h",
        "context.cc",
        "function.cc",
        "function.h",
        "handles.h",
        "program.cc",
        "sequence.cc",
    ],
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libargot.so",
        "-Wl,-z,defs",
        # The plugins that it loads stay, and so must its handlers for a fork.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        ":headers",
        "//backends/api:host",
        "//compiler:cache",
        "//compiler:json",
        "//compiler:program",
        "//compiler:saved_program",
        "//compiler/report",
        "//runtime",
        "//runtime:interpreter_backend",
        "//support:files",
        "//support:version",
        "@abseil//:flat_hash_map",
        "@abseil//:function_ref",
        "@abseil//:statusor",
        "@abseil//:strings",
    ],
)

# argot/argot.h, linked as any other program would link it.
cc_library(
    name = "api",
    srcs = ["libargot.so"],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)

cc_test(
    name = "api_test",
    srcs = [
        "launch_test.cc",
        "program_test.cc",
        "testing.h",
    ],
    data = glob(["testdata/*"]) + [
        "//backends/api/testing:echo",
        "//backends/cpu",
        "//backends/llvm/simt/simulator:ptx",
        "//backends/ptx",
        "//backends/spirv",
    ],
    env = plugin_env([
        "cpu",
        "llvm/simt/simulator",
        "spirv",
    ]),
    deps = [
        ":api",
        "//support:files",
        "@googletest//:gtest_main",
    ],
)
