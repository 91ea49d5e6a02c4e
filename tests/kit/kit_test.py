"""Each fault of broken_plugin.c fails the check that is meant for it, and for its own reason."""

import os
import re
import unittest

from testing import RUNFILES, SAXPY, ToolTest

BROKEN = RUNFILES / "tests/kit/argot-broken.so"
CENSUS = RUNFILES / "examples/minimal_backend/argot-census.so"
CPU = RUNFILES / "backends/cpu/argot-cpu.so"

COMPILE_FAULTS = {
    "no-table": ("interface/load", "failed to start"),
    "too-new": ("interface/load", "needs version 2"),
    "no-compile": ("interface/load", "lacks one of the functions"),
    "bad-name": ("interface/load", "its name is not made of"),
    "repeats-name": ("interface/load", "calls itself 'census'"),
    "null-format": ("interface/load", "a format is null"),
    "no-description": ("interface/table", "description is empty"),
    "handles-anything": ("interface/handles", "which is no opcode"),
    "no-target": ("interface/architectures", "gave no target"),
    "no-target-info": ("interface/architectures", "must name its architecture"),
    "crashes": ("interface/formats", "it crashed: Segmentation fault"),
    "exits": ("interface/formats", "it ended the process, with code 0"),
    "prints": ("interface/formats", "it printed: compiling"),
    "unknown-status": ("interface/formats", "unknown status 99"),
    "ok-after-error": ("interface/formats", "gave ARGOT_STATUS_OK after an error"),
    "no-artifact": ("interface/formats", "gave no artifact"),
    "two-artifacts": ("interface/formats", "an artifact twice"),
    "wrong-format": ("interface/formats", "format is 'other', not 'text'"),
    "null-bytes": ("interface/formats", "whose bytes are null"),
    "short-struct": ("interface/formats", "struct_size is too small"),
    "null-diagnostic": ("interface/formats", "a diagnostic that is null"),
    "writes-input": ("interface/formats", "wrote to its input"),
    "other-thread": ("interface/formats", "from another thread"),
    "nan-metric": ("interface/report", "not finite"),
    "bad-text": ("interface/report", "not UTF-8"),
    "bad-location": ("interface/report", "which the IR did not give"),
    "report-changes-artifact": ("interface/report", "asking for a report changes"),
    "wants-exact-size": ("compatibility/later-host", "create_target failed"),
    "assumes-record-sizes": ("compatibility/later-ir", "larger records"),
    "counts-calls": ("determinism/one-process", "gave another artifact"),
    "holds-pid": ("determinism/two-processes", "in another process"),
    "races": ("concurrency/compile", "at the same time"),
    "takes-any-architecture": ("errors/architecture", "it took the architecture"),
    "takes-any-fp-mode": ("errors/unknown-value", "must give ARGOT_STATUS_UNSUPPORTED"),
    "fails-silently": ("errors/unknown-value", "reported no error"),
}

DEVICE_FAULTS = {
    "no-device-info": ("device/info", "has no name"),
    "no-memory": ("device/memory", "gave no memory"),
    "ignores-offsets": ("device/memory", "a read at an offset"),
    "skips-first-kernel": ("device/launch", "after two launches, y[0] is 1, not 2"),
    "truncates-sizes": ("device/out-of-memory", "allocated 2^62 bytes"),
    "drops-groups": ("kernels/barriers.orders_buffer_accesses", "numbers differ"),
}


class KitTest(ToolTest):
    def check(self, base, fault, flags, code):
        self.environment = os.environ | {"BASE": str(base), "FAULT": fault}
        if fault == "exits":  # It leaves its callers no chance to free anything.
            self.environment["LSAN_OPTIONS"] = "detect_leaks=0"
        return self.tool(f"argot-check-backend {BROKEN} {flags}", code).stdout

    def test_each_fault_fails_its_check(self):
        for base, faults in ((CENSUS, COMPILE_FAULTS), (CPU, DEVICE_FAULTS)):
            filters = " ".join(f"-filter {name}" for name, _ in faults.values())
            self.assertIn(" 0 failed, 0 skipped", self.check(base, "", filters, 0))
            for fault, (name, reason) in faults.items():
                with self.subTest(fault):
                    output = self.check(base, fault, f"-filter {name}", 1)
                    self.assertRegex(output, f"(?m)^FAILED  {name}: .*{re.escape(reason)}")

    def test_the_compiler_names_a_plugin_that_crashes(self):
        self.write("k.slang", SAXPY)
        self.environment = os.environ | {"BASE": str(CPU), "FAULT": "crashes"}
        command = f"argotc k.slang -load-plugin {BROKEN} -target broken -o k.o"
        self.tool(command, 70, "internal error: Argot crashed in 'broken'")

    def test_a_fault_fails_no_other_check(self):
        output = self.check(CENSUS, "holds-pid", "", 1)
        self.assertEqual(re.findall(r"FAILED  (\S+):", output), ["determinism/two-processes"])

    def test_goes_on_after_a_hang(self):
        output = self.check(CENSUS, "hangs", "-timeout 5 -filter formats -filter device/info", 1)
        self.assertIn("FAILED  interface/formats: it did not end within 5 s", output)
        self.assertIn("skipped device/info: the plugin has no driver", output)

    def test_says_what_is_wrong_with_its_arguments(self):
        self.tool("argot-check-backend", 2, "no plugin")
        self.tool(f"argot-check-backend {CENSUS} -filter no-such", 2, "no check's name holds")
        self.assertIn("No such file", self.tool("argot-check-backend none.so", 1).stdout)
        self.assertIn("no plugin for target", self.tool("argot-check-backend none", 1).stdout)


if __name__ == "__main__":
    unittest.main()
