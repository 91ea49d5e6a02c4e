load("//tools/build:links.bzl", "links")

# The tools look for plugins in ../lib/argot, so this makes those in bazel-bin/tools find them.
links(
    name = "plugins",
    srcs = [
        "//backends/amdgpu",
        "//backends/cpu",
        "//backends/ptx",
        "//backends/spirv",
    ],
    folder = "lib/argot",
    visibility = ["//examples:__pkg__"],
)

# The tools, with every plugin.
filegroup(
    name = "argot",
    srcs = [
        ":plugins",
        "//tools:argot-bench",
        "//tools:argot-run",
        "//tools:argotc",
    ],
)

sh_binary(
    name = "install",
    srcs = ["//tools/build:install.sh"],
    data = [
        ":argot",
        "//backends/api:public_headers",
        "//backends/cpu/launch:include/argot/cpu.h",
        "//backends/cpu/launch:libargot-cpu.so",
        "//ir/portable:include/argot/ir.h",
        "@llvm//:llvm-strip",
        "@patchelf",
    ],
    visibility = ["//tests/tools:__pkg__"],
)
