"""Checks the benchmark's cases against float64 on other targets, at full size and untimed."""

import argparse
import sys
import warnings

import torch
from case import error_of, flatten, messages
from method import row, table
from worker import CASES, chosen


def main() -> None:
    parser = argparse.ArgumentParser(prog="//bench/graph:check", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the cases with one of these in their names")
    parser.add_argument("--targets", default="spirv,ptx,amdgpu", help="with commas between")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Sparse")
    targets, indices, wrong = options.targets.split(","), chosen(options.words), 0
    table("The error's norm, over the result's", *targets)
    for case in (CASES[index] for index in indices):
        data = {name: torch.from_numpy(array) for name, array in case.make().items()}
        expected = flatten(case.reference(data))
        errors = [error_of(case.fused(data, messages(False, t))(), expected) for t in targets]
        verdicts = ["" if error <= case.tolerance else ", WRONG" for error in errors]
        wrong += any(verdicts)
        cells = (f"{error:.1e}{verdict}" for error, verdict in zip(errors, verdicts, strict=True))
        row(f"{case.group}: {case.name}", *cells)
    print(f"\n{len(indices) - wrong} of {len(indices)} cases are right on {options.targets}.")
    sys.exit(wrong != 0)


if __name__ == "__main__":
    main()
