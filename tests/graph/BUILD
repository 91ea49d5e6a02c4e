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

argot_python_test(
    name = "intake_test",
    data = FILES,
    main = "intake_test.py",
    torch = True,
)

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
