load("//tools/build:links.bzl", "links")
load("//tools/build:package.bzl", "tarball")

exports_files([
    "README.md",
    "pyproject.toml",
])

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
    visibility = [
        "//bench:__pkg__",
        "//examples:__subpackages__",
    ],
)

# The tools, with every plugin.
filegroup(
    name = "argot",
    srcs = [
        ":plugins",
        "//tools:argot-bench",
        "//tools:argot-check-backend",
        "//tools:argot-run",
        "//tools:argotc",
    ],
)

sh_binary(
    name = "install",
    srcs = ["//tools/build:install.sh"],
    data = [
        "LICENSE",
        "NOTICE",
        ":argot",
        "//backends/api:public_headers",
        "//backends/cpu/launch:include/argot/cpu.h",
        "//backends/cpu/launch:libargot-cpu.so",
        "//ir/portable:include/argot/ir.h",
        "//runtime/api:libargot.so",
        "//runtime/api:public_headers",
        "//tools/build:installed",
        "//tools/build:private_runtime.py",
        "@llvm//:llvm-strip",
        "@patchelf",
        "@python",
    ],
    visibility = [
        "//examples:__subpackages__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
    ],
)

tarball(
    name = "package",
    out = "argot.tar.gz",
    installer = ":install",
    visibility = ["//tests:__subpackages__"],
)
