"""One role's process. Each line of input names a case to set up, or asks for a round of timings."""

import ctypes
import json
import re
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dense_cases
import fused_cases
import numpy as np
import sparse_cases
import spatial_cases
import torch
from case import ARGOT, CHECKED, COLD, FLOOR, Contenders, error_of, messages

CASES = sparse_cases.CASES + fused_cases.CASES + spatial_cases.CASES + dense_cases.CASES
_SAMPLE_SECONDS = 0.01
# A contender that is slower than this sits out the later rounds.
_SLOW_SECONDS, _ROUNDS_OF_SLOW = 0.3, 3
_SWEPT_BYTES = 256 << 20  # Several times any cache that two threads have.


def chosen(words: Sequence[str]) -> list[int]:
    """The cases with one of the words in their names, or with no words all."""
    names = (f"{case.group}: {case.name}".lower() for case in CASES)
    found = [i for i, name in enumerate(names) if any(w.lower() in name for w in words or [""])]
    if not found:
        sys.exit("error: no case has such a name")
    return found


def _kilobytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _timed(run: Callable[[], Any], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    return (time.perf_counter() - start) / repeats


class Worker:
    def __init__(self, role: str) -> None:
        self._role = role
        self._contenders: Contenders = {}
        self._seconds: dict[str, float] = {}
        self._round, self._is_timed_cold = 0, False
        self._swept = np.ones(_SWEPT_BYTES, np.uint8)[::64]

    def set_up(self, index: int, path: str) -> dict[str, Any]:
        """Checks each contender's result, and gives the memory that one call of it takes."""
        self._contenders = {}
        with np.load(path) as file:
            data = {name: torch.tensor(file[name]) for name in file}
        expected, case = data.pop("expected").numpy(), CASES[index]
        self._contenders, facts = getattr(case, self._role)(data), {}
        self._round, self._is_timed_cold = 0, case.is_timed_cold
        for name, run in self._contenders.items():
            if self._role == "ours":
                run()  # Which compiles.
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
            before, start = _kilobytes("VmRSS"), time.perf_counter()
            result = run()
            self._seconds[name] = time.perf_counter() - start
            facts[name] = {"megabytes": (_kilobytes("VmHWM") - before) / 1024}
            if name != FLOOR:
                error = error_of(result, expected)
                if not error <= case.tolerance:
                    sys.exit(f"error: {name} is wrong on {case.group}, {case.name}, by {error:.2g}")
        if self._role == "ours":
            # A new module has no code yet. The built-in kernels that make graphs are not counted.
            module = messages(unchecked=True)
            first, again = (_timed(lambda: case.fused(data, module)()) for _ in range(2))
            facts[ARGOT] |= {"compile": first - again, "prepare": again - self._seconds[ARGOT]}
        return facts

    def take_turn(self) -> dict[str, float]:
        self._round += 1
        times = {}
        for name, run in self._contenders.items():
            seconds = self._seconds[name]
            if seconds < _SAMPLE_SECONDS * 5:
                run()  # The other processes have emptied the caches.
            if seconds < _SLOW_SECONDS or self._round <= _ROUNDS_OF_SLOW:
                times[name] = self._seconds[name] = _timed(
                    run, max(1, int(_SAMPLE_SECONDS / seconds))
                )
                if self._is_timed_cold and name not in (CHECKED, FLOOR):
                    self._swept.sum()
                    times[name + COLD] = _timed(run)
        return times


def main() -> None:
    warnings.filterwarnings("ignore", "Sparse")
    worker = Worker(sys.argv[1])
    for line in sys.stdin:
        words = json.loads(line)
        print(json.dumps(worker.set_up(*words) if words else worker.take_turn()), flush=True)


if __name__ == "__main__":
    main()
