"""Times the Python package on the CPU beside PyTorch, and prints the tables of docs/python.md."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import method
import numpy as np
from cases import SOURCE
from method import ratio, row, spread, table

START_UP = f"""
import time, numpy
start = time.perf_counter()
import argot
imported = time.perf_counter()
x = numpy.ones(64, "f4")
argot.compile({SOURCE!r}).pointwise(x, x)
print(imported - start, time.perf_counter() - imported)
"""


class Case:
    """A process of cases.py."""

    def __init__(self, process: method.Process) -> None:
        self._process = process
        self.first_call: float = process.answer()
        self.times: dict[str, list[float]] = {}

    def take_turn(self, parts: Sequence[str] = ()) -> None:
        for name, seconds in self._process.ask(parts).items():
            self.times.setdefault(name, []).append(seconds)


@contextlib.contextmanager
def start(*words: str) -> Iterator[Case]:
    with method.start(Path(__file__).with_name("cases.py"), words, {}) as process:
        yield Case(process)


def calls(rounds: int) -> None:
    with start("small", "numpy") as numpy, start("small", "torch") as torch:
        for _ in range(rounds):
            numpy.take_turn()
            torch.take_turn()
    table("A whole call on 64 floats (µs)", "NumPy", "PyTorch")
    for name in numpy.times:
        row(name, spread(numpy.times[name], 1e-6), spread(torch.times[name], 1e-6))


def start_up(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # The first run compiles the kernel and, as pip does, Python's own byte code.
        caches = {"ARGOT_CACHE_DIR": scratch, "PYTHONPYCACHEPREFIX": scratch}
        environment = os.environ | caches | {"ARGOT_CACHE_SIZE": "100"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [sys.executable, "-c", START_UP]
        runs = [subprocess.check_output(command, env=environment) for _ in range(rounds + 1)]
    imports, first_calls = zip(*(map(float, run.split()) for run in runs[1:]), strict=True)
    table("In a new process", "ms")
    row("`import argot`, after NumPy", spread(imports, 1e-3))
    row("`compile` and the first call, from the disk cache", spread(first_calls, 1e-3))


def fusion(rounds: int) -> None:
    table(
        "Workload",
        "Contender",
        "Call (ms)",
        "Speed over torch.compile",
        "Over a copy",
        "First call (s)",
    )
    for workload in ("pointwise", "heatmap"):
        with (
            start("fused", workload, "torch", "torch") as peer,
            start("fused", workload, "argot", "torch") as on_tensors,
            start("fused", workload, "argot", "numpy") as on_numpy,
            start("copy", workload) as floor,
        ):
            cases = {"torch.compile": peer, "Argot, tensors": on_tensors, "Argot, NumPy": on_numpy}
            for _ in range(rounds):
                for case in (*cases.values(), floor):
                    case.take_turn()
        for name, case in cases.items():
            own = case.times["call"]
            speeds = (ratio(other.times["call"], own) for other in (peer, floor))
            row(workload, name, spread(own, 1e-3), *speeds, f"{case.first_call:.3g}")


def alternation(rounds: int) -> None:
    table(
        "Floats",
        "Argot's threads",
        "`torch.mul` (µs)",
        "Argot (µs)",
        "In turn (µs)",
        "Over the sum",
    )
    for floats in (1 << 18, 1 << 22):
        for pools, name in (("one", "PyTorch's"), ("two", "Its own, for contrast")):
            words = ("alternating", str(floats), pools)
            # Each part has a process, in which the other pool is asleep.
            with start(*words) as theirs, start(*words) as ours, start(*words) as both:
                cases = {"torch": theirs, "argot": ours, "both": both}
                for _ in range(rounds):
                    for part, case in cases.items():
                        case.take_turn([part])
            times = [case.times[part] for part, case in cases.items()]
            medians = (f"{np.median(seconds) * 1e6:.0f}" for seconds in times)
            row(f"{floats:,}", name, *medians, ratio(times[2], np.add(times[0], times[1])))


def main() -> None:
    sections = {section.__name__: section for section in (calls, start_up, fusion, alternation)}
    parser = argparse.ArgumentParser(prog="//bench/python", description=__doc__)
    parser.add_argument("sections", nargs="*", choices=sections, help="by default, all")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    method.banner("numpy", "torch")
    for name in options.sections or sections:
        sections[name](options.rounds)


if __name__ == "__main__":
    main()
