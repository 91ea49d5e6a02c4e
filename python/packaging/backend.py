"""What pip calls to build Argot from a checkout (PEP 517). It runs //python:wheel."""

import subprocess
import tarfile
import tempfile
import tomllib
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # pip deletes its clone, so Bazel's own files must not outlast it. The shared cache stays.
    with tempfile.TemporaryDirectory() as scratch:
        bazel = ["tools/bazel", f"--output_base={scratch}/output"]
        quiet = "--experimental_convenience_symlinks=ignore"
        try:
            run = [
                *bazel,
                "run",
                quiet,
                "//python:wheel",
                "--",
                str(Path(wheel_directory).resolve()),
            ]
            wheel = subprocess.run(run, check=True, stdout=subprocess.PIPE, text=True).stdout
        finally:
            subprocess.run([*bazel, "clean", quiet, "--expunge"], check=False)
    return Path(wheel.strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    stem = f"{project['name']}-{project['version']}"
    files = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for file in files:
            archive.add(file, f"{stem}/{file}")
        with tempfile.NamedTemporaryFile("w") as info:
            print("Metadata-Version: 2.4", file=info)
            print(f"Name: {project['name']}\nVersion: {project['version']}", file=info, flush=True)
            archive.add(info.name, f"{stem}/PKG-INFO")
    return f"{stem}.tar.gz"
