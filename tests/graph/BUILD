load("//python:defs.bzl", "argot_python_test")
load("//tests/harness:kernel_test.bzl", "kernel_test")

SIMULATOR = "llvm/simt/simulator"

FILES = [
    "messages.slang",
    "testing.py",
]

[
    argot_python_test(
        name = "{}_{}_test".format(name, target),
        data = FILES + ([] if plugin != SIMULATOR else [
            "//backends/" + target,
            "//backends/{}:amdgpu".format(SIMULATOR),
        ]),
        env = {"TARGET": target},
        main = name + "_test.py",
        targets = [plugin] if target == "cpu" else [
            plugin,
            "cpu",
        ],
        torch = name == "gradients",
    )
    for name in [
        "aggregate",
        "dense",
        "gradients",
        "spatial",
    ]
    for target, plugin in {
        "amdgpu": SIMULATOR,
        "cpu": "cpu",
        "ptx": SIMULATOR,
        "spirv": "spirv",
    }.items()
]

[
    argot_python_test(
        name = name + "_test",
        data = FILES + data,
        main = name + "_test.py",
        torch = True,
    )
    for name, data in {
        "intake": [],
        "partition": ["rank.py"],
        "saved": glob(["version1/*"]),
    }.items()
]

[
    kernel_test(
        name = "import_{}_test".format(target),
        srcs = ["import.slang"],
        target = target,
    )
    for target in [
        "cpu",
        "spirv",
    ]
]
