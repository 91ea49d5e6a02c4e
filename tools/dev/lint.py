"""Lints the named files, or every file of the checkout. Run it as tools/lint.

clang-tidy needs the generated headers, so build first. A file that it has passed is skipped until
that file, a header that it includes, its flags or the checks change.
"""

import argparse
import functools
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import compile_commands
from compile_commands import ROOT, Command

_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
_CPP_SUFFIXES = (".c", ".cc", ".h", ".hpp")
_BUILDIFIER_WARNINGS = (
    "-native-cc-binary,-native-cc-info,-native-cc-library,-native-cc-test,-native-cc-toolchain,"
    "-native-cc-toolchain-suite,-native-cc-proto,-native-py,-native-sh-binary,-native-sh-library,"
    "-native-sh-test"
)


def _run(command: list[str]) -> bool:
    """Runs `command`, and shows its output only if it fails."""
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != 0:
        sys.stdout.buffer.write(result.stdout)
        sys.stdout.flush()
    return result.returncode == 0


@functools.cache
def _read(path: Path) -> bytes:
    return path.read_bytes()


def _inputs(command: Command) -> set[Path]:
    """The source and the project's headers that it reaches. The rest come with the compiler."""
    folders = [
        ROOT / folder
        for flag, folder in zip(command.arguments, command.arguments[1:], strict=False)
        if flag in ("-iquote", "-isystem") and "external/" not in folder
    ]
    found = {ROOT / command.file}
    pending = list(found)
    while pending:
        for name in _INCLUDE.findall(_read(pending.pop())):
            candidates = (folder / os.fsdecode(name) for folder in folders)
            header = next((path for path in candidates if path.is_file()), None)
            if header and header not in found:
                found.add(header)
                pending.append(header)
    return found


def _tidy_one(command: Command) -> bool:
    digest = hashlib.sha256(repr(command).encode())
    for path in [ROOT / ".clang-tidy", *sorted(_inputs(command))]:
        digest.update(hashlib.sha256(_read(path)).digest())
    passed = Path(os.environ["ARGOT_BUILD_CACHE"], "tidy", digest.hexdigest())
    if passed.exists():
        return True
    header = compile_commands.precompiled_header(command)
    extra = ["--extra-arg=-include-pch", f"--extra-arg={header}"] if header else []
    if not _run(["clang-tidy", "--quiet", "-p", str(ROOT), *extra, command.file]):
        return False
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True


def _tidy(files: list[str], jobs: int) -> bool:
    commands = compile_commands.write()
    strays = [file for file in files if file not in commands]
    for file in strays:
        print(f"{file}: error: no target compiles this file")
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(_tidy_one, [commands[f] for f in files if f in commands]))
    return all(results) and not strays


def _with_numpy() -> list[str]:
    installer = ROOT / "third_party/environment/install_extra"
    prefix = subprocess.check_output([installer, "python"], text=True).strip()
    return [f"--python-executable={prefix}/bin/python3"]


def _checkout_files(paths: list[str]) -> list[str]:
    command = ["git", "ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output([*command, "--", *(paths or [str(ROOT)])], text=True)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/lint", description=__doc__)
    parser.add_argument("paths", nargs="*", help="files or folders")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    files = _checkout_files(options.paths)
    if not files:
        parser.error("no such file in the checkout")

    def ending(*suffixes: str) -> list[str]:
        return [file for file in files if file.endswith(suffixes)]

    scripts = [file for file in files if _read(ROOT / file).startswith(b"#!/usr/bin/env bash")]
    buildifier = ["buildifier", "-mode=check", "-lint=warn", f"-warnings={_BUILDIFIER_WARNINGS}"]
    python = ending(".py", ".pyi")
    typed = [file for file in python if not file.startswith("tests/")]
    linters = {
        "clang-format": (["clang-format", "--dry-run", "--Werror"], ending(*_CPP_SUFFIXES)),
        "buildifier": (buildifier, ending("BUILD", "WORKSPACE", ".bzl")),
        "shellcheck": (["shellcheck", "--external-sources"], scripts),
        "ruff check": (["ruff", "check"], python),
        "ruff format": (["ruff", "format", "--check"], python),
        "mypy": (["mypy", *(_with_numpy() if typed else [])], typed),
    }
    results = {name: _run(command + taken) for name, (command, taken) in linters.items() if taken}
    if sources := ending(".c", ".cc"):
        results["clang-tidy"] = _tidy(sources, options.jobs)
    for name, passed in results.items():
        print(f"{name}: {'passed' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
