"""Uses the tarball as someone would who has neither the checkout nor the environment."""

import os
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

RUNFILES = Path.cwd()

# Runs a command with a root folder that has only the machine's libraries, /proc and what is there.
JAIL = """
root=$1
shift
for folder in /lib /lib64 /usr/lib /usr/lib64 /proc; do
  [ ! -d $folder ] || { mkdir -p "$root$folder" && mount --rbind $folder "$root$folder"; } || exit
done
exec unshare --root="$root" --wd=/work "$@"
"""
UNSHARE = ["unshare", "--map-root-user", "--mount"]
COMPILE = (
    "/opt/argot/bin/argotc saxpy.slang -target cpu -o k.o -target ptx -o k.ptx"
    " -target amdgpu -o k.hsaco -target spirv -o k.spvasm"
)
OUTPUTS = {"cpu": "k.o", "ptx": "k.ptx", "amdgpu": "k.hsaco", "spirv": "k.spvasm"}

HOST = """
#include <dlfcn.h>
#include <iostream>
#include "argot/argot.h"
int main(int, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr) return std::cout << dlerror(), 1;
  ArgotCompileOptions options = {sizeof options, ARGOT_BUILD_CHECK_ONLY};
  options.source = {argot_string("k.slang"), argot_string("wrong")};
  ArgotProgram* program;
  auto compile = (decltype(&argot_program_compile))dlsym(library, "argot_program_compile");
  const ArgotError* error = compile(&options, &program);
  std::cout << "status " << error->status << ": " << error->message.data << std::endl;
}
"""


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        (cls.root / "opt").mkdir()
        subprocess.run(["tar", "-xf", "argot.tar.gz", "-C", cls.root / "opt"], check=True)
        [folder] = (cls.root / "opt").iterdir()
        cls.folder_name = folder.name
        cls.prefix = folder.rename(cls.root / "opt/argot")

    def setUp(self):
        self.work = shutil.copytree(RUNFILES / "examples/embedding", self.root / "work")
        self.addCleanup(shutil.rmtree, self.work)
        shutil.copy(RUNFILES / "examples/saxpy.slang", self.work)
        self.environment = {"PATH": os.environ["PATH"], "ARGOT_CACHE_DIR": "cache"}

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def run_words(self, words, code=0):
        result = subprocess.run(
            words, cwd=self.work, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, code, f"{words}\n{result.stdout}{result.stderr}")
        return result.stdout + result.stderr

    def jailed(self, command, code=0):
        self.need("unshare")
        if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
            self.skipTest("unshare may not make a mount namespace here")
        return self.run_words([*UNSHARE, "sh", "-c", JAIL, "sh", self.root, *command.split()], code)

    def test_the_checkout_is_out_of_reach(self):
        source = (RUNFILES / "examples/saxpy.slang").resolve()
        self.assertIn("cannot read", self.jailed(f"/opt/argot/bin/argotc {source} -no-codegen", 1))
        version = self.jailed("/opt/argot/bin/argotc -version").split()[1]
        self.assertEqual(self.folder_name, f"argot-{version}")

    def test_compiles_for_every_target_and_runs(self):
        self.jailed(COMPILE)
        self.assertIn(".entry saxpy", (self.work / "k.ptx").read_text())
        self.assertIn("OpEntryPoint", (self.work / "k.spvasm").read_text())
        self.assertEqual((self.work / "k.hsaco").read_bytes()[:4], b"\x7fELF")
        self.jailed(
            "/opt/argot/bin/argot-run saxpy.slang -bind a=2 -bind x=[1,2] -bind y=[5,5]"
            " -save y=y.bin"
        )
        self.assertEqual((self.work / "y.bin").read_bytes(), struct.pack("<2f", 7, 9))

    def test_removing_any_plugin_removes_just_its_target(self):
        for target in OUTPUTS:
            with self.subTest(target):
                plugin = self.prefix / f"lib/argot/argot-{target}.so"
                aside = plugin.rename(self.root / "aside")
                try:
                    self.assertIn(f"no plugin for target '{target}'", self.jailed(COMPILE, 1))
                finally:
                    aside.rename(plugin)
                written = {path.name for path in self.work.glob("k.*")}
                self.assertEqual(written, set(OUTPUTS.values()) - {OUTPUTS[target]})
                for name in written:
                    (self.work / name).unlink()

    def test_the_library_exports_what_its_header_declares(self):
        header = (self.prefix / "include/argot/argot.h").read_text()
        declared = set(re.findall(r"^(?!static)\w[^(\n]* (argot_\w+)\(", header, re.MULTILINE))
        flags = ["--dynamic", "--defined-only", "--just-symbol-name"]
        symbols = self.run_words(
            [RUNFILES / os.environ["NM"], *flags, self.prefix / "lib/libargot.so"]
        )
        self.assertIn("argot_function_launch", declared)
        self.assertEqual(set(symbols.split()), declared)

    def test_a_c99_program_builds_with_pkg_config(self):
        self.need("cc", "pkg-config")
        self.environment["PKG_CONFIG_PATH"] = str(self.prefix / "lib/pkgconfig")
        flags = shlex.split(self.run_words(["pkg-config", "--cflags", "--libs", "argot"]))
        self.run_words(["cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "saxpy.c", *flags])
        self.assertEqual(self.run_words(["./a.out"]), "12 24 36\n")

    def test_a_program_with_the_machines_own_cpp_runtime_opens_the_library(self):
        self.need("c++")
        (self.work / "host.cc").write_text(HOST)
        self.run_words(["c++", f"-I{self.prefix}/include", "host.cc", "-ldl"])
        self.environment["LD_DEBUG"] = "bindings"
        output = self.run_words(["./a.out", self.prefix / "lib/libargot.so"])
        self.assertRegex(output, r"status 1: .*k.slang:1:\d+: error")
        bindings = re.findall(r"binding file (\S+) .* to (\S+) ", output)
        self.assertTrue([used for _, used in bindings if "libargotc++" in used])
        for user, used in bindings:
            if user.startswith(str(self.prefix)):
                self.assertNotIn("libstdc++", used, user)

    def test_the_example_builds_with_cmake_and_needs_no_source_once_saved(self):
        self.need("cc", "c++", "cmake", "make")
        flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -pedantic -Werror"
        self.run_words(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}", flags])
        self.run_words(["cmake", "--build", "build"])
        self.assertIn("compiled code", self.run_words(["build/heat", "heat.slang"]))

        self.environment["LD_LIBRARY_PATH"] = "/opt/argot/lib"
        self.jailed("build/heat heat.slang")
        self.assertIn("cached code", self.jailed("build/heat heat.slang cpu heat.argot"))
        (self.work / "heat.slang").unlink()
        self.assertIn("saved code", self.jailed("build/heat heat.argot"))


if __name__ == "__main__":
    unittest.main()
