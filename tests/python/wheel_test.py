"""Installs the wheel in clean virtual environments, and uses it from outside the checkout."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNFILES = Path.cwd()
OLDEST_PYTHON = Path(sys.executable).resolve()
NEWER_PYTHON = (RUNFILES / "../torch/bin/python3").resolve()
PLACE = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())).resolve()


def setUpModule():
    subprocess.run(
        [RUNFILES / "python/wheel", "-B", "python/packaging/make_wheel.py", PLACE], check=True
    )


class WheelTest(unittest.TestCase):
    python = OLDEST_PYTHON
    extension = "_native.cpython-311-x86_64-linux-gnu.so"

    @classmethod
    def setUpClass(cls):
        cls.venv = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        subprocess.run([cls.python, "-m", "venv", "--without-pip", cls.venv], check=True)
        # A test has no network, so the one requirement comes from the interpreter's own packages.
        [packages] = cls.venv.glob("lib/*/site-packages")
        for path in (cls.python.parent.parent / packages.relative_to(cls.venv)).glob("numpy*"):
            (packages / path.name).symlink_to(path)
        [cls.wheel] = PLACE.glob("*.whl")
        pip = [OLDEST_PYTHON, "-m", "pip", "--python", cls.venv / "bin/python", "--quiet"]
        subprocess.run([*pip, "install", "--no-index", "--no-cache-dir", cls.wheel], check=True)

    def run_words(self, *words, code=0):
        environment = {"PATH": str(self.venv / "bin"), "ARGOT_CACHE_SIZE": "0"}
        result = subprocess.run(
            words, cwd=self.venv, env=environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result.stdout

    def test_the_readmes_example_prints_what_its_comments_say(self):
        example = re.search(
            r"```python\n(.*?)```", (RUNFILES / "README.md").read_text(), re.DOTALL
        )[1]
        expected = re.findall(r"^print\(.*# (.*)", example, re.MULTILINE)
        self.assertTrue(expected)
        self.assertEqual(self.run_words("python", "-c", example).splitlines(), expected)

    def test_it_is_typed_and_imports_nothing_but_numpy(self):
        script = "import argot, sys; print(argot._native.__file__, argot.__version__, *sys.modules)"
        file, version, *modules = self.run_words("python", "-c", script).split()
        self.assertEqual(Path(file).name, self.extension)
        self.assertTrue(Path(file).is_relative_to(self.venv))
        self.assertTrue(all(Path(file).with_name(n).exists() for n in ("py.typed", "_native.pyi")))
        self.assertEqual(self.wheel.name.split("-")[1], version)
        roots = {name.partition(".")[0] for name in modules if not name.startswith("_")}
        self.assertEqual(roots - sys.stdlib_module_names, {"argot", "numpy"})

    def test_the_tools_run(self):
        for tool in ("argotc", "argot-run", "argot-bench", "argot-check-backend"):
            self.assertRegex(self.run_words(tool, "-version"), f"^{tool} ")
        shutil.copy(RUNFILES / "examples/saxpy.slang", self.venv)
        self.assertIn(".entry saxpy", self.run_words("argotc", "saxpy.slang", "-target", "ptx"))
        self.run_words("argotc", "none.slang", "-target", "ptx", code=1)


class StableAbiTest(WheelTest):
    python = NEWER_PYTHON
    extension = "_native.abi3.so"


if __name__ == "__main__":
    unittest.main()
