KERNELS = glob(["kernels/*.slang"])

filegroup(
    name = "kernels",
    srcs = KERNELS,
    visibility = ["//visibility:public"],
)

sh_binary(
    name = "run",
    srcs = ["run.sh"],
    data = KERNELS + glob(["twins/*"]) + [
        ":race",
        "//backends/cpu",
        "//backends/spirv",
        "//third_party:environment/install_extra",
        "//third_party:environment/peers.yml",
    ],
    visibility = ["//bench:__pkg__"],
)

cc_binary(
    name = "race",
    srcs = ["main.cc"],
    deps = [
        ":harness",
        "//bench:method",
        "//support:status_macros",
        "//tools/cli:command_line",
        "//tools/cli:tool",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "harness",
    srcs = [
        "argot_runner.cc",
        "cases.cc",
        "library.h",
        "measure.cc",
        "native_runner.cc",
        "opencl_runner.cc",
        "report.cc",
    ],
    hdrs = [
        "cases.h",
        "measure.h",
        "report.h",
        "runners.h",
    ],
    visibility = ["//bench/gpu:__pkg__"],
    deps = [
        "//backends/api:host",
        "//backends/cpu:pages",
        "//bench:method",
        "//compiler",
        "//runtime",
        "//support:files",
        "//support:status_macros",
        "@abseil//:cleanup",
        "@abseil//:statusor",
        "@abseil//:str_format",
        "@abseil//:strings",
        "@onetbb",
    ],
)

# Nothing links this: run.sh compiles the file for the machine that it runs on. It gives editors and
# clang-tidy a compile command.
cc_library(
    name = "openmp_twins_for_tools",
    srcs = ["twins/kernels.cc"],
    copts = [
        "-fopenmp",
        "-O0",
    ],
    linkstatic = True,
)

cc_test(
    name = "cpu_test",
    srcs = ["cpu_test.cc"],
    data = KERNELS + ["//backends/cpu"],
    env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/backends/cpu"},
    deps = [
        ":harness",
        "@googletest//:gtest_main",
    ],
)
