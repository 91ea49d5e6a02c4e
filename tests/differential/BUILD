load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//tools/build:python_test.bzl", "python_test")

package(default_testonly = True)

SIMULATOR = "llvm/simt/simulator"

PLUGINS = {
    "amdgpu": [
        "//backends/amdgpu",
        "//backends/{}:amdgpu".format(SIMULATOR),
    ],
    "cpu": ["//backends/cpu"],
    "passes": [],
    "ptx": [
        "//backends/ptx",
        "//backends/{}:ptx".format(SIMULATOR),
    ],
    "spirv": ["//backends/spirv"],
}

ENV = plugin_env([
    SIMULATOR,
    "cpu",
    "spirv",
])

cc_library(
    name = "random_program",
    srcs = [
        "choices.cc",
        "expressions.cc",
        "expressions.h",
        "random_program.cc",
    ],
    hdrs = [
        "choices.h",
        "random_program.h",
    ],
    deps = [
        "@abseil//:function_ref",
        "@abseil//:strings",
    ],
)

cc_binary(
    name = "compare",
    srcs = [
        "judge.cc",
        "judge.h",
        "main.cc",
    ],
    deps = [
        ":random_program",
        "//frontend",
        "//ir/interpret:sample_run",
        "//ir/portable",
        "//passes:pipeline",
        "//runtime:interpreter_backend",
        "//support",
        "//support:status_macros",
        "//tests/harness",
        "//tools/cli:command_line",
        "//tools/cli:tool",
        "//tools/run",
        "@abseil//:status",
        "@abseil//:strings",
    ],
)

# The same with every plugin, for `bazel run`.
sh_binary(
    name = "differential",
    srcs = [":compare"],
    data = [plugin for plugins in PLUGINS.values() for plugin in plugins],
    env = ENV,
)

[
    sh_test(
        name = target + "_test",
        srcs = [":compare"],
        args = [
            "-targets " + target,
            "-count {}".format(100 if target == "passes" else 12),
            "-one-level",
        ],
        data = plugins,
        env = ENV,
    )
    for target, plugins in PLUGINS.items()
]

python_test(
    name = "planted_test",
    data = [":compare"],
    main = "planted_test.py",
)
