import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from testing import awkward

from argot.graph import csr


class Ranks(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.scratch = cls.enterClassContext(tempfile.TemporaryDirectory(dir="/tmp"))
        awkward()[0].save(cls.folder / "bipartite")
        csr([0, 0, 6], [0, 1, 0, 1, 1, 0]).save(cls.folder / "hub")
        rows = np.arange(120)
        csr(np.arange(121) * 2, np.column_stack((rows - 1, rows + 1)).reshape(-1) % 120).save(
            cls.folder / "ring"
        )

    def mpirun(self, ranks, *words, runner=()):
        tools = Path(sys.executable).resolve().parent
        # The ranks talk through shared memory, and leave alone the calls that a sanitizer hooks.
        local = "--mca pml ob1 --mca btl self,sm --mca memory ^patcher --bind-to none"
        command = [tools / "mpirun", "--allow-run-as-root", "--oversubscribe", *local.split()]
        command += [
            "-n",
            str(ranks),
            sys.executable,
            "-B",
            *runner,
            Path(__file__).with_name("rank.py"),
        ]
        # A sanitizer is for the ranks alone.
        command[1:1] = ["-x", f"LD_PRELOAD={os.getenv('LD_PRELOAD', '')}"]
        variables = {
            "PATH": f"{tools}:{os.environ['PATH']}",
            "OMP_NUM_THREADS": "1",
            "LD_PRELOAD": "",
        }
        variables |= {"TMPDIR": self.scratch, "HOME": self.scratch}
        variables |= {"ARGOT_CACHE_DIR": self.scratch, "ARGOT_CACHE_SIZE": "100"}
        return subprocess.run(
            [*command, self.folder, *words],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=250,
        )

    def test_one_to_four_match_one_process(self):
        for ranks in range(1, 5):
            done = self.mpirun(ranks)
            self.assertEqual(done.returncode, 0, done.stderr)
            # A rank of the ring needs one row of three floats from each side.
            halo = 24 if ranks > 1 else 0
            self.assertIn(
                f"ring {[240 // ranks] * ranks} sent {halo} bytes, received {halo}", done.stdout
            )
            self.assertIn(f"hub {[6] + [0] * (ranks - 1)}", done.stdout)

    def test_an_error_on_one_rank_ends_all(self):
        for mistake, message in (
            ("length", "'edge.w' needs an array of"),
            ("own", "caller's own"),
            ("load", "missing/manifest.json"),
        ):
            done = self.mpirun(2, mistake)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("rank 1 of 2 failed", done.stderr)
            self.assertIn(message, done.stderr)

    def test_an_exit_on_one_rank_ends_all_under_mpi4py(self):
        done = self.mpirun(2, "exit", runner=("-m", "mpi4py"))
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("bad input", done.stderr)


if __name__ == "__main__":
    unittest.main()
