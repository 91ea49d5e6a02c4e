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

SIMULATOR = "llvm/simt/simulator"

cc_binary(
    name = "edges",
    testonly = True,
    srcs = ["edges_test.cc"],
    deps = [
        "//backends/api:host",
        "//runtime",
        "//support",
        "//support:files",
        "//support:status_macros",
        "//tests/harness",
        "//tools/run",
        "@googletest//:gtest_main",
    ],
)

[
    sh_test(
        name = "edges_{}_test".format(target),
        srcs = [":edges"],
        data = [
            "edges.slang",
            "//backends/" + target,
        ] + (["//backends/{}:{}".format(SIMULATOR, target)] if is_simulated else []),
        env = plugin_env([SIMULATOR if is_simulated else target]) | {"EDGES_TARGET": target},
    )
    for target, is_simulated in {
        "amdgpu": True,
        "cpu": False,
        "ptx": True,
        "spirv": False,
    }.items()
]
