import copy
import gc
import html
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
import unittest
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from testing import ArgotTest, floats

import argot

SCALED = """
#include "scale.h"
import shift;
float scaled(float x) { return SCALE * FACTOR * shifted(x); }
"""
WAIT = """
[numthreads(1, 1, 1)] void wait(RWStructuredBuffer<Atomic<int>> flags) {
    flags[0].store(1);
    while (flags[1].load() == 0) {}
}
"""
AFFINE = "T affine<T : IArithmetic>(T x, T a) { return a * x + x; }"


class SourceTest(ArgotTest):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "kernels é.slang"
        self.path.write_text(SCALED)
        (self.folder / "scale.h").write_text("#define SCALE 2")
        (self.folder / "lib").mkdir()
        (self.folder / "lib/shift.slang").write_text("float shifted(float x) { return x + 1; }")
        self.options = {"defines": {"FACTOR": 5}, "include_paths": [self.folder / "lib"]}

    def test_a_file_as_editors_save_it_with_defines_and_include_paths(self):
        for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
            self.path.write_text(SCALED + "// No newline", encoding, newline=newline)
            self.assertEqual(argot.load(self.path, **self.options).scaled(1), 20)
        self.path.write_bytes(SCALED.encode() + b"// Latin-1: \xe9")
        self.assertEqual(argot.load(str(self.path), **self.options).scaled(1), 20)

    def test_the_next_process_takes_the_code_from_the_disk_cache(self):
        script = (
            "import argot, sys; path, folder = sys.argv[1:];"
            "print(argot.load(path, defines={'FACTOR': 1}, include_paths=[folder]).scaled(1))"
        )
        cache = self.folder / "cache"
        environment = os.environ | {"ARGOT_CACHE_SIZE": "100", "ARGOT_CACHE_DIR": str(cache)}

        def run():
            command = [sys.executable, "-B", "-c", script, self.path, self.folder / "lib"]
            printed = subprocess.check_output(command, env=environment, text=True)
            # A compile replaces its entry's file, and a hit does not.
            return float(printed), {path: path.stat().st_ino for path in cache.glob("*/*")}

        first = run()
        self.assertEqual((first[0], len(first[1])), (4, 1))
        self.assertEqual(run(), first)
        (self.folder / "scale.h").write_text("#define SCALE 3")
        self.assertEqual(run()[0], 6)

    def test_a_compile_error_carries_its_diagnostics(self):
        with self.assertRaises(argot.CompileError) as caught:
            argot.compile("float f(float x) {\n  return y;\n}", name="k.slang")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertRegex(str(error), r"k.slang:2:10: error: .*'y'.*\n.*return y;")
        [found] = error.diagnostics
        self.assertEqual((found["severity"], found["line"], found["column"]), ("error", 2, 10))
        recursive = argot.compile("int f(int x) { return f(x); }")
        self.assertRaisesRegex(argot.CompileError, "<source>:1:.*recurs", recursive.f, 1)

    def test_a_warning_is_given_once(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            argot.compile("\n#warning careful\nint f(int x) { return x; }").f(1)
        self.assertEqual([(w.category, w.lineno) for w in caught], [(argot.CompileWarning, 2)])

    def test_wrong_names_and_options(self):
        k = argot.compile(AFFINE)
        self.assertIn("affine", dir(k))
        self.assertEqual(repr(k.affine), "<argot.Function T affine<T>(T x, T a)>")
        self.assertRaisesRegex(AttributeError, "no function 'g'; it has: affine", getattr, k, "g")
        self.assertRaises(FileNotFoundError, argot.load, self.folder / "none.slang")
        self.refuses("there is no option 'define'", argot.compile, "", define={})
        self.refuses("'include_paths' needs a list", argot.compile, "", include_paths="lib")
        self.refuses("'fp_mode' needs one of", argot.compile, "", fp_mode="quick")
        self.refuses("argot.load reads a file", argot.compile, self.path)
        elsewhere = argot.compile(AFFINE, target="tpu")
        self.assertRaisesRegex(argot.Error, "no plugin for target 'tpu'", elsewhere.affine, 1, 1)

    def test_a_report_prints_as_text_and_shows_as_html(self):
        k = argot.compile(WAIT + 'float f(float x) { return x * x; } // "></iframe><b>')
        self.assertRegex(str(k.wait.report()), r"(?s)cpu.*wait")
        self.assertEqual(k.f.report("spirv").json()["targets"][0]["target"], "spirv")
        k.f(floats(3, 3).T)
        report = k.f.report()
        self.assertIn("argot_map_f", str(report))
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
        self.assertEqual(html.unescape(frame[1]), report.html())

    def test_a_copy_or_a_pickle_compiles_again(self):
        k = argot.compile(AFFINE, fp_mode="precise")
        wide = k.affine.specialize(T=np.int64)
        self.assertEqual(wide(2**40, 1), 2**41)
        self.assertEqual(pickle.loads(pickle.dumps(wide))(2**40, 1), 2**41)
        self.assertEqual(copy.deepcopy(k).affine(1, 2), 3)

    def test_the_interpreter_is_a_target(self):
        self.assertClose(argot.compile(AFFINE, target="interpreter").affine([1.0, 2], 2), [3, 6])

    def test_nothing_outlives_its_use(self):
        k, x = argot.compile(AFFINE), floats(4, 4)
        k.affine(x, x.T, out=x)
        references = [weakref.ref(x), weakref.ref(k.affine(x, 1))]
        del x
        gc.collect()
        self.assertEqual([reference() for reference in references], [None, None])
        function = weakref.ref(k.affine)
        del k
        gc.collect()
        self.assertIsNone(function())


class ConcurrencyTest(ArgotTest):
    def setUp(self):
        # Releasing a kernel waits for the device, on which `wait` is waiting for this thread.
        gc.disable()
        self.addCleanup(gc.enable)

    def test_python_runs_while_a_kernel_does(self):
        flags = np.zeros(2, np.int32)
        wait = argot.compile(WAIT).wait
        thread = threading.Thread(target=wait.launch, args=(1,), kwargs={"flags": flags})
        thread.start()
        while flags[0] == 0 and thread.is_alive():
            thread.join(0.001)
        flags[1] = 1
        thread.join()
        self.assertEqual(flags[0], 1)

    def test_threads_share_a_function_from_its_first_call(self):
        affine = argot.compile(AFFINE).affine

        def work(a):
            x = np.arange(50_000 + a % 3, dtype=(np.int32, np.float64)[a % 2])
            return all((affine(x, a) == (a + 1) * x).all() for _ in range(5))

        with ThreadPoolExecutor(4) as pool:
            self.assertTrue(all(pool.map(work, range(24))))

    def test_the_child_of_a_fork_runs_and_compiles_while_a_thread_is_in_a_kernel(self):
        k, x, flags = argot.compile(AFFINE + WAIT), floats(1 << 20), np.zeros(2, np.int32)
        k.affine(x, 1)
        thread = threading.Thread(target=k.wait.launch, args=(1,), kwargs={"flags": flags})
        thread.start()
        while flags[0] == 0 and thread.is_alive():
            thread.join(0.001)
        if (child := os.fork()) == 0:
            is_right = False
            try:
                is_right = (k.affine(x, 1) == 2 * x).all() and k.affine(2, 3) == 8
            finally:
                os._exit(0 if is_right else 1)
        flags[1] = 1
        thread.join()
        self.assertEqual(os.waitpid(child, 0)[1], 0)


if __name__ == "__main__":
    unittest.main()
