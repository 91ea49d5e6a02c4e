#!/usr/bin/env python3
"""Measures what the bounds on function specialization cost and gain, as Markdown tables.

Each time is processor time, as a share of that with no clones, from `argot-bench compare`.
"""

import argparse
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

# Each kernel, with its output and its number of groups of 64.
KERNELS = [("ranks", "filtered", 2048), ("terrain", "heights", 1024), ("layers", "pixels", 8192)]
# The least gain, and the most clones.
SETTINGS = [(500, 1), (500, 2), (500, 4), (500, 8), (0, 4), (200, 4), (5000, 4)]
NO_CLONES = ["-specialize-max-clones", "0"]


def run(command: list[str]) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise SystemExit(f"error: {shlex.join(command)} failed:\n{result.stdout}")
    return result.stdout


def share(tools: Path, words: list[str], bounds: list[str], rounds: int) -> str:
    sides = [shlex.join(words + NO_CLONES), shlex.join(words + bounds)]
    report = run([str(tools / "argot-bench"), "compare", *sides, "-rounds", str(rounds)])
    rows = {
        cells[0]: cells
        for line in report.splitlines()
        if len(cells := re.findall(r"\| *([^|]*?) *(?=\|)", line)) >= 5
    }
    column = rows[f"ms, {rounds} rounds"].index("processor p50")
    return f"{float(rows['B'][column]) / float(rows['A'][column]):.2f}"


def sweep(tools: Path, name: str, output: str, groups: int, scratch: Path) -> None:
    source = str(Path(__file__).with_name(f"{name}.slang"))
    binary = scratch / "k.spv"
    to_spirv = [str(tools / "argotc"), source, "-target", "spirv", "-o", str(binary)]
    to_cpu = [str(tools / "argotc"), source, "-target", "cpu", "-o", str(scratch / "k.o")]
    launch = [source, "-threads", "1", "-dispatch", str(groups)]
    launch += ["-bind", f"{output}=zeros:{64 * groups}"]

    run(to_spirv + NO_CLONES)
    original = binary.read_bytes()
    print(f"\n{name}: {len(original)} bytes of SPIR-V with no clones\n")
    print("| least gain | most clones | clones | size | compile, spirv | compile, cpu | run, cpu |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    # Bounds that give the same code are not timed again on the CPU.
    on_cpu = {original: ["1.00", "1.00"]}
    for gain, most in SETTINGS:
        bounds = ["-specialize-min-gain", str(gain), "-specialize-max-clones", str(most)]
        clones = run([*to_spirv, *bounds, "-remarks"]).count("remark: specialized ")
        code = binary.read_bytes()
        if code not in on_cpu:
            on_cpu[code] = [share(tools, to_cpu, bounds, 6), share(tools, launch, bounds, 30)]
        size = f"{len(code) / len(original):.2f}"
        cells = [gain, most, clones, size, share(tools, to_spirv, bounds, 30), *on_cpu[code]]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, help="the folder with argotc and argot-bench")
    tools = parser.parse_args().tools
    with tempfile.TemporaryDirectory() as scratch:
        for name, output, groups in KERNELS:
            sweep(tools, name, output, groups, Path(scratch))


if __name__ == "__main__":
    main()
