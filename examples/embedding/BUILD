# tests/package builds this folder with CMake, against the unpacked tarball.
filegroup(
    name = "files",
    srcs = glob(["*"]),
    visibility = ["//tests:__subpackages__"],
)

PLUGINS = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/lib/argot"}

cc_binary(
    name = "saxpy",
    srcs = ["saxpy.c"],
    data = ["//:plugins"],
    env = PLUGINS,
    deps = ["//runtime/api"],
)

cc_binary(
    name = "heat",
    srcs = ["heat.cc"],
    args = ["$(rootpath heat.slang)"],
    data = [
        "heat.slang",
        "//:plugins",
    ],
    env = PLUGINS,
    deps = ["//runtime/api"],
)
