"""Times argot.graph on the CPU beside PyTorch, SciPy and fused C++, in tables and a chart."""

import argparse
import contextlib
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.figure
import numpy as np
import torch
from case import ARGOT, CHECKED, COLD, FLOOR, ROLES, TWIN, Case, flatten
from method import Process, banner, interval, ratio, row, spread, start, table
from worker import CASES, chosen

HERE = Path(__file__).parent


class Result(NamedTuple):
    case: Case
    times: dict[str, list[float]]
    facts: dict[str, dict[str, float]]

    def fastest(self, state: str) -> str:
        """Of the libraries, hot or COLD."""
        peers = (name + state for name in self.facts.keys() - {ARGOT, CHECKED, TWIN, FLOOR})
        return min(peers, key=lambda name: float(np.median(self.times[name])))

    @property
    def peer(self) -> str:
        return self.fastest("")

    def cold_cells(self) -> list[str]:
        if not self.case.is_timed_cold:
            return []
        ours = self.times[ARGOT + COLD]
        return [f"{np.median(ours) * 1e3:.3g}", ratio(self.times[self.fastest(COLD)], ours)]

    def over(self, name: str) -> str:
        return ratio(self.times[name], self.times[ARGOT]) if name in self.times else ""


def compile_twins(library: str, more_flags: str) -> str:
    flags = "-std=c++20 -O3 -march=native -mprefer-vector-width=512 -ffast-math -fveclib=libmvec"
    source = [str(HERE / "twins.cc"), "-o", f"{library}.o"]
    subprocess.run(
        ["clang++", *f"{flags} {more_flags} -fopenmp -fPIC -c".split(), *source], check=True
    )
    # As a link flag, -ffast-math would flush subnormals for the whole process.
    subprocess.run(
        ["clang++", "-shared", "-fuse-ld=lld", "-fopenmp", f"{library}.o", "-lmvec", "-o", library],
        check=True,
    )
    return library


def measure(workers: Sequence[Process], index: int, rounds: int, folder: str) -> Result:
    case, path = CASES[index], f"{folder}/case.npz"
    data = case.make()
    expected = flatten(case.reference({name: torch.from_numpy(a) for name, a in data.items()}))
    np.savez(path, expected=expected, **data)
    result = Result(case, {}, {})
    for worker in workers:
        result.facts.update(worker.ask([index, path]))
    for _, worker in itertools.product(range(rounds), workers):
        for name, seconds in worker.ask([]).items():
            result.times.setdefault(name, []).append(seconds)
    return result


def print_group(group: str, results: Iterator[Result]) -> list[Result]:
    printed: list[Result] = []
    for result in results:
        has_twin = TWIN in result.times
        if not printed:
            twin = ["Over C++", "MB: Argot, peer"] * has_twin
            table(
                group,
                "Argot (ms)",
                "Fastest peer",
                "Over it",
                *twin,
                *["Cold (ms)", "Over the fastest, cold"] * result.case.is_timed_cold,
                "Of the floor",
                "Checked",
                "Compile, prepare (ms)",
            )
        memory = ", ".join(
            f"{result.facts[name]['megabytes']:.0f}" for name in (ARGOT, result.peer)
        )
        row(
            result.case.name,
            spread(result.times[ARGOT], 1e-3),
            result.peer,
            result.over(result.peer),
            *[result.over(TWIN), memory] * has_twin,
            *result.cold_cells(),
            *(
                f"{interval(result.times[name], result.times[ARGOT])[0]:.2f}"
                for name in (FLOOR, CHECKED)
            ),
            ", ".join(
                f"{max(result.facts[ARGOT][part], 0) * 1e3:.0f}" for part in ("compile", "prepare")
            ),
        )
        printed.append(result)
    return printed


def draw(results: Sequence[Result], path: Path) -> None:
    figure = matplotlib.figure.Figure((8, 1 + 0.17 * len(results)), layout="constrained")
    axes = figure.subplots()
    for label, marker, other in (
        ("the fastest library", "o", None),
        ("fused C++", "s", TWIN),
        ("the floor", "|", FLOOR),
    ):
        places = [i for i, r in enumerate(results) if other is None or other in r.times]
        speeds = np.array(
            [
                interval(results[i].times[other or results[i].peer], results[i].times[ARGOT])
                for i in places
            ]
        ).reshape(-1, 3)
        errors = abs(speeds[:, 1:] - speeds[:, :1]).T
        axes.errorbar(speeds[:, 0], places, xerr=errors, fmt=marker, markersize=5, label=label)
    axes.set_yticks(
        range(len(results)), [f"{r.case.group}: {r.case.name}" for r in results], fontsize=7
    )
    axes.set(xscale="log", xlabel="Argot's speed over that of", ylim=(len(results), -1))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(color="0.92")
    figure.legend(loc="outside lower right", ncols=3)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="//bench:graph", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the cases with one of these in their names")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--chart", type=Path, default="graph-performance.svg", help=".svg or .png")
    options = parser.parse_args()
    indices = chosen(options.words)
    banner("numpy", "scipy", "torch")
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        # Which is faster depends on the processor's microcode, and on the case.
        builds = {"gathers": "", "loads": "-mno-gather -mno-scatter"}
        twins = (compile_twins(f"{folder}/{name}.so", flags) for name, flags in builds.items())
        environment: dict[str, Any] = {"TWINS": os.pathsep.join(twins)}
        workers = [
            stack.enter_context(start(HERE / "worker.py", [role], environment)) for role in ROLES
        ]
        for group, some in itertools.groupby(indices, lambda index: CASES[index].group):
            results += print_group(
                group, (measure(workers, i, options.rounds, folder) for i in some)
            )
    chart = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), options.chart)
    draw(results, chart)
    print(f"\nThe chart is {chart}.")


if __name__ == "__main__":
    main()
