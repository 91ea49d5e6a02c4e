"""Tests and programs in Python that import argot."""

load("//tests/harness:kernel_test.bzl", "plugin_env")

def _common(main, torch, targets, data, env):
    return {
        "args": ["-B", "$(rootpath {})".format(main)],
        "data": data + [main, "//python:package"] + [
            "//backends/" + target + (":ptx" if target.endswith("simulator") else "")
            for target in targets
        ],
        "env": plugin_env(targets) | {"LOADS_ARGOT_INTO_PYTHON": "1", "PYTHONPATH": "python"} | env,
        "srcs": ["@torch//:python" if torch else "@nanobind//:python"],
    }

def argot_python_test(name, main, torch = False, targets = ["cpu"], data = [], env = {}, **kwargs):
    """Runs a file of unittest's cases.

    Args:
      name: The test's name.
      main: The file.
      torch: Whether to use Python 3.13 with PyTorch and SciPy, and not 3.11 with NumPy alone.
      targets: The plugins to load, by their folders under backends/. The simulator stands for ptx.
      data: Other files that it reads or imports.
      env: More environment variables.
      **kwargs: For the sh_test.
    """
    native.sh_test(name = name, **(_common(main, torch, targets, data, env) | kwargs))

def argot_python_binary(name, main, torch = False, targets = ["cpu"], data = [], env = {}, **kwargs):
    """The same for `tools/bazel run`."""
    native.sh_binary(name = name, **(_common(main, torch, targets, data, env) | kwargs))
