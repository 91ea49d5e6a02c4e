load("@pocl//:package.bzl", POCL_PREFIX = "PREFIX")
load("//tools/build:python_test.bzl", "python_test")

python_test(
    name = "installed_test",
    size = "large",
    data = [
        "//:install",
        "//docs:writing-a-backend.md",
        "//examples/minimal_backend:census.c",
        "//examples/opencl_backend:project",
        "//tests/tools:testing.py",
    ],
    env = {
        "POCL": POCL_PREFIX,
        "PYTHONPATH": "tests/tools",
    },
    main = "installed_test.py",
    tags = ["needs_plain_build"],
)
