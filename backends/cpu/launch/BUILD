package(default_visibility = ["//visibility:public"])

exports_files([
    "abi.h",
    "features.c",
    "features.h",
    "include/argot/cpu.h",
])

cc_library(
    name = "abi",
    hdrs = [
        "abi.h",
        "features.h",
        "include/argot/cpu.h",
    ],
    includes = ["include"],
)

cc_library(
    name = "launcher",
    srcs = [
        "choose.cc",
        "features.c",
        "launcher.cc",
        "openmp.cc",
    ],
    hdrs = [
        "choose.h",
        "launcher.h",
        "openmp.h",
    ],
    deps = [
        ":abi",
        "@onetbb",
    ],
)

# What a program that was compiled ahead of time links: argot/cpu.h.
cc_library(
    name = "launch",
    srcs = ["api.cc"],
    deps = [":launcher"],
    alwayslink = True,
)

cc_binary(
    name = "libargot-cpu.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libargot-cpu.so",
        "-Wl,-z,defs",
        # Its threads outlive a dlclose.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [":launch"],
)

cc_test(
    name = "launcher_test",
    size = "small",
    srcs = ["launcher_test.cc"],
    deps = [
        ":launch",
        ":launcher",
        "@googletest//:gtest_main",
    ],
)
