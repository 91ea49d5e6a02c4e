load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//tools/build:python_test.bzl", "python_test")

TARGETS = [
    "amdgpu",
    "cpu",
    "ptx",
    "spirv",
]

[
    python_test(
        name = name,
        data = ["//backends/" + target for target in TARGETS] + [
            "//backends/api/testing:echo",
            "//examples:kernels",
            "//tests/tools:testing.py",
            "//tools:argot-run",
            "//tools:argotc",
        ],
        env = plugin_env(TARGETS + ["api/testing"]) | {"PYTHONPATH": "."},
        main = name + ".py",
    )
    for name in [
        "limits_test",
        "outputs_test",
    ]
]
