"""Writes the wheel, and prints its path: tools/bazel run //python:wheel -- FOLDER

It holds the package, with the installed tree in argot/_prefix. It runs among Bazel's runfiles.
"""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

# One extension is for Python 3.11 and the other for the stable ABI, and Python picks.
_TAG = "cp311-abi3-manylinux_2_28_x86_64"
_NANOBIND_LICENSE = "../nanobind/LICENSE"


def _stage_package(root: Path) -> None:
    package = root / "argot"
    shutil.copytree("python/argot", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy("python/packaging/_argot_tools.py", root)
    subprocess.run(["./install", package / "_prefix"], check=True, stdout=subprocess.DEVNULL)
    licenses = package / "_prefix/share/doc/argot/licenses/nanobind"
    licenses.mkdir()
    shutil.copy(_NANOBIND_LICENSE, licenses)
    for extension in package.glob("*.so"):
        extension.chmod(0o755)
        for command in (
            ["../llvm/bin/llvm-strip"],
            ["../patchelf/bin/patchelf", "--set-rpath", "$ORIGIN/_prefix/lib"],
            [sys.executable, "-B", "tools/build/private_runtime.py"],
        ):
            subprocess.run([*command, extension], check=True)


def _stage_metadata(folder: Path, project: dict[str, Any]) -> None:
    (folder / "licenses").mkdir(parents=True)
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", project["name"]),
        ("Version", project["version"]),
        ("Summary", project["description"]),
        ("Requires-Python", project["requires-python"]),
        *(("Requires-Dist", requirement) for requirement in project["dependencies"]),
        *(("License-File", file) for file in project["license-files"]),
        ("Description-Content-Type", "text/markdown"),
    ]
    for file in project["license-files"]:
        shutil.copy(file, folder / "licenses")
    head = "".join(f"{name}: {value}\n" for name, value in fields)
    (folder / "METADATA").write_bytes(f"{head}\n".encode() + Path(project["readme"]).read_bytes())
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: argot\nRoot-Is-Purelib: false\nTag: {_TAG}\n"
    )
    scripts = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")


def _archive(root: Path, record: str, wheel: Path) -> None:
    """The same files give the same bytes."""
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes, is_program: bool = False) -> None:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if is_program else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED, compresslevel=4)

        rows = []
        for file in sorted(path for path in root.rglob("*") if path.is_file()):
            name, data = file.relative_to(root).as_posix(), file.read_bytes()
            add(name, data, data.startswith(b"\x7fELF"))
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            rows.append(f"{name},sha256={digest},{len(data)}\n")
        add(record, "".join([*rows, f"{record},,\n"]).encode())


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        print("usage: tools/bazel run //python:wheel -- FOLDER", file=sys.stderr)
        sys.exit(2)
    folder = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    stem = f"{project['name']}-{project['version']}"
    wheel = folder / f"{stem}-{_TAG}.whl"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        _stage_package(root)
        _stage_metadata(root / f"{stem}.dist-info", project)
        _archive(root, f"{stem}.dist-info/RECORD", Path(scratch, wheel.name))
        shutil.move(Path(scratch, wheel.name), wheel)
    print(wheel)


if __name__ == "__main__":
    main()
