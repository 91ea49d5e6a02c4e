import os
import subprocess
import unittest

from testing import RUNFILES, SAXPY, ToolTest, floats

LAUNCH = RUNFILES / "backends/cpu/launch"

# Prints the version that runs, then y.
SAXPY_PROGRAM = r"""
#include <stdio.h>
#include "k.h"
int main(void) {
  float x[] = {1, 2, 3, 4, 5}, y[] = {10, 10, 10, 10, 10, 10};
  k_saxpy_arguments arguments = {.x = {x, 5}, .y = {y, 5}, .a = 2};
  if (k_saxpy(&arguments, 2, 1, 1) != ARGOT_CPU_OK) return puts(argot_cpu_error()), 0;
  printf("%s %g %g %g\n", argot_cpu_architecture(&argot_kernel_k_saxpy), y[0], y[4], y[5]);
  return 0;
}
"""

EVERY_KIND = """
struct Light { float3 colour; bool on; double power; half tint; float2x3 frame; };
struct Scene { StructuredBuffer<Light> lights; uint16_t first; };
cbuffer Packed { float early : packoffset(c2.y); float late : packoffset(c0); };
struct Sizes { int8_t small; int64_t large[2]; };
ConstantBuffer<Sizes> sizes;
uniform Scene scene;
ByteAddressBuffer bytes;
StructuredBuffer<float3> layers[2];
RWStructuredBuffer<double> result;
StructuredBuffer<float> unread;
uniform int* pointer;
uniform int signed;

[numthreads(1, 2, 3)]
void main(uniform uint own) {
    Light light = scene.lights[scene.first];
    result[0] = light.colour.z + (light.on ? light.power : 0) + light.frame[1][2] + light.tint;
    result[1] = early - late;
    result[2] = sizes.small + sizes.large[1];
    result[3] = bytes.Load(4) + layers[1][1].y + pointer[1] + signed + own;
}

[numthreads(1, 1, 1)]
void idle() {}
"""

EVERY_KIND_PROGRAM = r"""
#include <stdio.h>
#include "all.h"
int main(void) {
  static all_Light lights[2];
  static all_main_arguments a;
  static all_idle_arguments nothing;
  const uint32_t words[] = {0, 1};
  const float layer[] = {0, 0, 0, 0, 20, 0};
  const int numbers[] = {0, 300};
  double result[4];
  lights[1].colour[2] = 1, lights[1].on = 1, lights[1].power = 20, lights[1].frame[1][2] = 300;
  lights[1].tint = 0x3800;
  a.scene_lights.data = lights, a.scene_lights.count = 2, a.scene.first = 1;
  a.early = 7, a.late = 2;
  a.sizes.small = -1, a.sizes.large[1] = 1000;
  a.bytes.data = words, a.bytes.size = sizeof(words);
  a.layers[1].data = layer, a.layers[1].count = 2;
  a.result.data = result, a.result.count = 4;
  a.unread.data = NULL;
  a.pointer = numbers, a.signed_ = 4000, a.own = 50000;
  argot_cpu_set_threads(1);
  if (all_main(&a, 1, 1, 1) || all_idle(&nothing, 1, 1, 1) || all_main(&a, 0, 1, 1)) return 1;
  if (all_main(&a, 1, 1, 70000) != ARGOT_CPU_INVALID) return 2;
  printf("%g %g %g %g %d\n", result[0], result[1], result[2], result[3], all_main_group_size_z);
  return 0;
}
"""


class AheadOfTimeTest(ToolTest):
    def build(self, source, *objects, language="c", standard="c99"):
        self.write("program.txt", source)
        command = [RUNFILES / os.environ["CLANG"], "-Wall", "-Wextra", "-pedantic", "-Werror"]
        command += [f"-std={standard}", f"-I{LAUNCH}/include", "-x", language, "program.txt"]
        command += ["-x", "none", *objects, f"-L{LAUNCH}", "-largot-cpu", "-fuse-ld=lld"]
        command += [f"-Wl,-rpath,{LAUNCH}:{self.folder}", "-o", "program"]
        subprocess.run(command, cwd=self.folder, check=True)

    def output(self, **environment):
        return subprocess.check_output(self.folder / "program", env=environment, text=True).strip()

    def test_an_object_or_a_library_links_with_a_c_program(self):
        self.write("k.slang", SAXPY)
        for output in ("k.o", "k.so"):
            self.tool(f"argotc k.slang -target cpu -arch x86-64-v2 -o {output} -header k.h")
            self.build(SAXPY_PROGRAM, output)
            self.assertEqual(self.output(), "x86-64-v2 12 20 10")

    def test_the_header_passes_every_kind_of_parameter_from_c_and_cpp(self):
        self.write("k.slang", EVERY_KIND)
        self.tool("argotc k.slang -target cpu -arch native -module-name all -o k.o -header all.h")
        for language, standard in (("c", "c99"), ("c++", "c++11")):
            self.build(EVERY_KIND_PROGRAM, "k.o", language=language, standard=standard)
            self.assertEqual(self.output(), "321.5 5 999 54321 3")

    def test_modules_with_the_same_entry_point_link_together(self):
        self.write("k.slang", SAXPY)
        self.write("2 other-file.slang", SAXPY.replace("+=", "-="))
        self.tool("argotc k.slang -target cpu -arch x86-64-v2 -o k.o -header k.h")
        command = [self.bin / "argotc", "2 other-file.slang", "-target", "cpu", "-o", "other.o"]
        subprocess.run([*command, "-header", "other.h"], cwd=self.folder, env=self.environment)
        self.build('#include "other.h"\n' + SAXPY_PROGRAM, "other.o", "k.o")
        self.assertEqual(self.output(), "x86-64-v2 12 20 10")

    def test_the_best_version_runs_unless_the_environment_names_another(self):
        self.write("k.slang", SAXPY)
        levels = "-arch x86-64-v2 -arch x86-64-v4,x86-64-v3"
        self.tool(f"argotc k.slang -target cpu {levels} -o k.o -header k.h")
        self.build(SAXPY_PROGRAM, "k.o")
        with open("/proc/cpuinfo") as processors:
            flags = processors.read().split()
        best = 4 if "avx512vl" in flags else 3 if "avx2" in flags else 2
        self.assertEqual(self.output(), f"x86-64-v{best} 12 20 10")
        for level in (2, 3, 4):
            self.assertRegex(
                self.output(ARGOT_CPU_ARCH=f"x86-64-v{level}"),
                f"^x86-64-v{level} 12 20 10" if level <= best else "which this processor lacks",
            )
        self.assertEqual(
            self.output(ARGOT_CPU_ARCH="sve"),
            "ARGOT_CPU_ARCH is 'sve', but the kernel was compiled only for "
            "x86-64-v4, x86-64-v3, x86-64-v2",
        )

    def test_the_environment_picks_what_argot_run_compiles_for(self):
        self.write("k.slang", SAXPY)
        run = "argot-run k.slang -target cpu -bind a=2 -bind x=[1,2] -bind y=[5,5] -save y=y.bin"
        self.environment["ARGOT_CPU_ARCH"] = "x86-64-v2"
        self.tool(run)
        self.assertEqual(self.read("y.bin"), floats(7, 9))
        self.environment["ARGOT_CPU_ARCH"] = "neon"
        self.tool(run, 1, "it is not for x86-64")

    def test_refuses_what_it_cannot_make(self):
        self.write("k.slang", SAXPY)
        self.tool("argotc k.slang -target cpu -arch neon,znver4 -o k.o", 1, "the other Arm")
        self.tool("argotc k.slang -target cpu -o k.o -header k.o", 2, "two outputs")
        self.tool("argotc k.slang -target echo -o k.x -header k.h", 1, "header")
        self.write("t.slang", "RWTexture1D<float> t; [numthreads(1,1,1)] void main() { t[0] = 1; }")
        self.tool("argotc t.slang -target cpu -o t.o -header t.h", 1, "'t' is a texture")
        self.assertFalse({"k.h", "t.h"} & set(self.files()))

    def test_source_lines_are_kept_only_if_asked_for(self):
        self.write("k.slang", SAXPY)
        code = self.tool("argotc k.slang -target cpu -g").stdout
        self.assertRegex(code, r'\.file\s+1 .*"k.slang"')
        self.assertRegex(code, r"\.loc\s+1 6 ")
        self.assertNotIn(".loc\t", self.tool("argotc k.slang -target cpu").stdout)

    def test_a_profiler_finds_a_library_with_the_kernels_name(self):
        self.write("k.slang", SAXPY)
        run = "argot-run k.slang -target cpu -bind a=2 -bind x=[1,2] -bind y=[5,5] -save y=y.bin"
        self.environment["TMPDIR"] = str(self.folder)
        self.tool(f"{run} -g")
        self.assertEqual(self.read("y.bin"), floats(7, 9))
        self.assertEqual(self.files(), ["k.slang", "y.bin"])
        self.environment["PERF_BUILDID_DIR"] = "anything"
        self.tool(run)
        (library,) = self.folder.glob("argot-*.so")
        self.assertIn(b"\0saxpy.", library.read_bytes())


if __name__ == "__main__":
    unittest.main()
