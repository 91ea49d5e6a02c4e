"""The harness finds a miscompile that is planted for it, and reduces it to a few lines."""

import re
import subprocess
import unittest


def run(*flags):
    command = ["tests/differential/compare", "-one-level", *flags]
    return subprocess.run(command, capture_output=True, text=True)


class PlantedTest(unittest.TestCase):
    def test_is_found_and_reduced(self):
        found = run("-targets", "planted", "-count", "30")
        self.assertEqual(found.returncode, 1, found.stdout + found.stderr)
        seed = re.search(r"FAILED seed (\d+), planted .*: DATA_LOSS", found.stdout)[1]
        one = ("-first", seed, "-count", "1")
        self.assertEqual(run("-targets", "interpreter", *one).returncode, 0)

        output = run("-targets", "planted", "-print", "-reduce", *one).stdout
        whole, reduced = output.split("FAILED")[0], output[output.rindex("//! dispatch") :]
        self.assertRegex(reduced, r"int16_t")
        self.assertLess(len(reduced), min(1500, len(whole) / 4), reduced)


if __name__ == "__main__":
    unittest.main()
