"""What the benchmarks in Python share: a process for each contender, ratios and tables."""

import contextlib
import importlib.metadata
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np


class Process:
    """It speaks lines of JSON, and is stopped between its turns, since idle workers spin."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def ask(self, question: object) -> Any:
        self._process.send_signal(signal.SIGCONT)
        print(json.dumps(question), file=self._process.stdin, flush=True)
        return self.answer()

    def answer(self) -> Any:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            sys.exit(f"error: {self._process.args!r} failed")
        self._process.send_signal(signal.SIGSTOP)
        return json.loads(line)


@contextlib.contextmanager
def start(script: Path, words: Sequence[str], variables: Mapping[str, str]) -> Iterator[Process]:
    with tempfile.TemporaryDirectory() as scratch:
        # Both compilers start cold.
        caches = {"ARGOT_CACHE_SIZE": "0", "TORCHINDUCTOR_CACHE_DIR": scratch, "TMPDIR": scratch}
        command, environment = (
            [sys.executable, str(script), *words],
            {**os.environ, **caches, **variables},
        )
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
            try:
                yield Process(process)
            finally:
                process.send_signal(signal.SIGCONT)


def banner(*packages: str) -> None:
    processor = re.findall("model name.*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    print(f"{processor}, {len(os.sched_getaffinity(0))} threads, load {os.getloadavg()[0]:.1f}")
    print(f"Python {sys.version.split()[0]}, {versions}")
    print("Times are the median of the rounds (least to 99th percentile).")


def spread(seconds: Sequence[float], unit: float) -> str:
    least, median, high = np.quantile(seconds, [0, 0.5, 0.99]) / unit
    return f"{median:.3g} ({least:.3g} to {high:.3g})"


def interval(above: Any, below: Any) -> tuple[float, float, float]:
    """The median ratio over the rounds that both had, and its 95% bootstrap interval."""
    ratios = np.array([a / b for a, b in zip(above, below, strict=False)])
    medians = np.median(np.random.default_rng(0).choice(ratios, (2000, len(ratios))), axis=1)
    low, high = np.quantile(medians, [0.025, 0.975])
    return float(np.median(ratios)), float(low), float(high)


def ratio(above: Any, below: Any) -> str:
    return "{:.2f}× ({:.2f} to {:.2f})".format(*interval(above, below))


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
