"""Writes compile_commands.json, for editors and clang-tidy. Run it as tools/compile-commands."""

import functools
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each is followed by the name of a file that only Bazel's own compile writes.
_OUTPUT_FLAGS = ("-o", "-MF")


@dataclass(frozen=True)
class Command:
    """How Bazel compiles a file. The paths are relative, so it is the same in every checkout."""

    file: str
    arguments: tuple[str, ...]


def _bazel(*arguments: str) -> str:
    command = [str(ROOT / "tools/bazel"), *arguments, "--noshow_progress"]
    command.append("--ui_event_filters=-info")
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def _parse(arguments: list[str]) -> Command:
    kept = [
        argument
        for previous, argument in zip(["", *arguments], arguments, strict=False)
        if previous not in _OUTPUT_FLAGS and argument not in (*_OUTPUT_FLAGS, "-MD")
    ]
    # Other tools find the standard library from the compiler's path, so they get the real one.
    kept[0] = str(Path(os.environ["ARGOT_BUILD_ENV"], "tools/bin/clang"))
    return Command(kept[kept.index("-c") + 1], tuple(kept))


@functools.cache
def _external() -> Path:
    return Path(_bazel("info", "output_base").strip()) / "external"


def precompiled_header(command: Command) -> str:
    """The one that Bazel's compile of the file uses, if any."""
    wrapper = [str(_external() / "toolchain/cc"), "--print-precompiled", *command.arguments[1:]]
    return subprocess.check_output(wrapper, text=True).strip()


def write() -> dict[str, Command]:
    """Writes the file, and returns the command of each source in the checkout."""
    query = 'mnemonic("CppCompile", //...)'
    graph = json.loads(_bazel("aquery", "--output=jsonproto", "--noinclude_artifacts", query))
    commands = [_parse(action["arguments"]) for action in graph["actions"]]
    sources = {c.file: c for c in commands if not c.file.startswith("bazel-out/")}

    # Bazel runs its commands in a folder that shows only the last build's repositories.
    external = _external()
    entries = [
        {
            "directory": str(ROOT),
            "file": command.file,
            "arguments": [
                re.sub(r"^external(?=/)", lambda _: str(external), argument)
                for argument in command.arguments
            ],
        }
        for command in sources.values()
    ]
    (ROOT / "compile_commands.json").write_text(json.dumps(entries, indent=1) + "\n")
    return sources


if __name__ == "__main__":
    print(f"Wrote compile_commands.json, with {len(write())} files.")
