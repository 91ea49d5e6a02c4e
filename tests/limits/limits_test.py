"""Each limit of docs/testing.md, at it and one past it, on threads with a stack of 256 KB.

It prints the processor time and the memory of each compile, but holds neither to a bound.
"""

import os
import re
import resource
import subprocess
import unittest

from tests.tools.testing import ToolTest


def kernel(body, before=""):
    return (
        f"RWStructuredBuffer<int> o;\n{before}\n"
        f"[numthreads(1, 1, 1)] void main() {{ int x = o[0];\n{body}\no[1] = x; }}\n"
    )


def each(count, text):
    """`text` for i from 1 to `count`, where h is i - 1."""
    return "".join(text.format(i=i, h=i - 1) for i in range(1, count + 1))


def nest(count, opener, inside, closer=""):
    return opener * count + inside + closer * count


def chain(count, suffix, text, first):
    """Files that each need the next, and a kernel that needs them."""
    files = {f"f{i}.{suffix}": text.format(i + 1) for i in range(1, count)}
    return files | {f"f{count}.{suffix}": "", "k.slang": kernel("", first)}


def again(count, text):
    return {"h.h": text, "k.slang": kernel("", '#include "h.h"\n' * (count + 1))}


def instances(count):
    return kernel(
        "x = f<1>(x);",
        f"int f<let N : int>(int x) {{ if (N == {count}) return x; return f<N + 1>(x); }}",
    )


STRUCT = "struct S0 { int a; }\n"
DEEP = "nests deeper than the limit of 1024"

# What a number gives, the greatest that compiles, and the error for the next. The function and the
# statement around a nest count toward the 1,024.
LIMITS = {
    "parentheses": (lambda n: kernel(f"x = {nest(n, '(x + ', '1', ')')};"), 1020, DEEP),
    "prefix operators": (lambda n: kernel(f"x = {nest(n, '~', 'x')};"), 1020, DEEP),
    "subscripts": (lambda n: kernel(f"x = {nest(n, 'o[', '1', ']')};"), 1020, DEEP),
    "conjunctions": (lambda n: kernel(f"x = x > 0{each(n, ' && o[{i}] > 0')};"), 1019, DEEP),
    "statements": (lambda n: kernel(each(n, "if (o[{i}] > 0) ") + "x = 1;"), 1020, DEEP),
    "else if": (lambda n: kernel(each(n, "if (x == {i}) x = o[{i}]; else ") + ";"), 1019, DEEP),
    "conditions of #if": (
        lambda n: kernel("", f"#if {nest(n, '(', '1', ')')}\n#endif"),
        256,
        "nests too deeply",
    ),
    "includes": (
        lambda n: chain(n, "h", '#include "f{}.h"', '#include "f1.h"'),
        200,
        "includes nest deeper than 200",
    ),
    "imports": (
        lambda n: chain(n, "slang", "import f{};", "import f1;"),
        1024,
        "imports nest deeper",
    ),
    "repeated includes": (lambda n: again(n, ""), 65536, "included again"),
    "repeated bytes": (lambda n: again(n, " " * (1 << 20)), 64, "included again"),
    "macro arguments": (
        lambda n: kernel(f"x = {nest(n, 'F(', '1', ')')};", "#define F(a) a"),
        256,
        "macro arguments nest deeper than 256",
    ),
    "macro tokens": (
        # Each token that a macro gives counts 2, and so each use of `D` counts 4,000.
        lambda n: kernel("D " * n, "#define E\n#define D" + " E" * 2000),
        1000,
        "macros expand to more than 4000000 tokens",
    ),
    "macro text": (
        lambda n: kernel(f"getStringHash(Q({'a' * (n - 2)}));", "#define Q(a) #a"),
        16 << 20,
        "more than 16 MiB of text",
    ),
    "generic arguments": (
        lambda n: kernel(
            "x = f<int, 0>();",
            "struct W<T> {}\n"
            f"int f<T, let N : int>() {{ if (N == {n}) return 0; return f<W<T>, N + 1>(); }}",
        ),
        256,
        "generic arguments nest deeper",
    ),
    "types": (
        lambda n: kernel(f"S{n - 1} s;", STRUCT + each(n - 1, "struct S{i} {{ S{h} a; }}\n")),
        512,
        "types nest deeper",
    ),
    "bases": (
        lambda n: kernel(f"S{n} s = {{}}; x = s.a;", STRUCT + each(n, "struct S{i} : S{h} {{}}\n")),
        256,
        "more than 256 bases",
    ),
    "fields": (
        lambda n: kernel("S s;", f"struct S {{ {each(n, 'int a{i}; ')} }}"),
        65536,
        "more than 65536 fields",
    ),
    "initializers": (
        lambda n: kernel(
            f"x = c{n - 1};",
            "static int c0 = 1;\n" + each(n - 1, "static const int c{i} = c{h} + 1;\n"),
        ),
        4096,
        "a chain of more than 4096 initializers",
    ),
    "instances": (instances, 131072, "more than 131072 instances"),
    "forced unrolling": (
        lambda n: kernel(f"[ForceUnroll] for (int i = 0; i < {n}; ++i) x += o[i];"),
        4096,
        "must be unrolled",
    ),
    "array elements": (lambda n: kernel("", f"typedef uint8_t T[{n}];"), 1 << 28, "array"),
    "bytes of a type": (
        lambda n: kernel("x = int(b[0][x].x);", f"StructuredBuffer<float4[{n}]> b;"),
        1 << 27,
        "larger than the limit of 2 GiB",
    ),
    "local": (
        lambda n: kernel(f"int t[{n}] = {{x}}; t[x] = 1; x = t[o[2]];"),
        4 << 20,
        "the limit for a variable is 16 MiB",
    ),
    "local that never changes": (
        lambda n: kernel(f"int t[{n}] = {{x}}; x = t[o[2]];"),
        4 << 20,
        "the limit for a variable is 16 MiB",
    ),
    "constant": (
        lambda n: kernel("x = t[x];", f"static const int t[{n}] = {{1}};"),
        4 << 20,
        "the limit for a variable is 16 MiB",
    ),
    "groupshared": (
        lambda n: kernel("t[x] = 1; x = t[o[2]];", f"groupshared int t[{n}];"),
        4 << 20,
        "the limit for a variable is 16 MiB",
    ),
}

# Short programs that would take without end, and how each is refused.
ENDLESS = {
    "macros that double": (
        kernel("M40", "#define M0\n" + each(40, "#define M{i} M{h} M{h}\n")),
        "macros expand",
    ),
    "names that double": (
        kernel(f"int {nest(40, 'D(', 'a', ')')};", "#define C(a) a##a\n#define D(a) C(a)"),
        "16 MiB of text",
    ),
    "strings that double": (
        kernel(nest(40, "D(", '"a"', ")"), "#define C(a) #a\n#define D(a) C(a)"),
        "16 MiB of text",
    ),
    "includes that double": (
        chain(40, "h", '#include "f{0}.h"\n#include "f{0}.h"\n', '#include "f1.h"'),
        "included again",
    ),
    "tokens included again": (again(60, "; " * 500_000), "included again"),
    "structs that double": (
        kernel("b[0] = b[1];", STRUCT + each(24, "struct S{i} {{ S{h} a, b; }}\n"))
        + "RWStructuredBuffer<S24> b;",
        "fields",
    ),
    "instances with no end": (instances(0), "instances of generic functions"),
    "large instances with no end": (
        instances(0).replace("if (N", "x = x * o[x] + 1; " * 200 + "if (N"),
        "more than 4000000 instructions",
    ),
    "inlining that doubles": (
        kernel(
            "x = f40(x);",
            "int f0(int x) { return x * o[x] + 1; }\n"
            + each(40, "[ForceInline] int f{i}(int x) {{ return f{h}(f{h}(x)); }}\n"),
        ),
        "too large",
    ),
    "unrolling in unrolling": (
        kernel(each(3, "[ForceUnroll] for (int i{i} = 0; i{i} < 1000; ++i{i}) ") + "x += o[x];"),
        "must be unrolled",
    ),
    "unrolling after unrolling": (
        kernel(
            20 * "[ForceUnroll] for (int i = 0; i < 4096; ++i)"
            " [ForceUnroll] for (int j = 0; j < 20; ++j) x = x * o[x] + i;\n"
        ),
        "must be unrolled",
    ),
    "nests in a chain": (
        kernel(
            "x = c2000;",
            "static int c0 = 1;\n" + each(2000, "static int c{i} = " + "~" * 200 + "c{h};\n"),
        ),
        "nests too deeply",
    ),
    "10,000 arms": (LIMITS["else if"][0](10_000), DEEP),
}

FLAT = {
    "100,000 terms": kernel("x = x" + each(100_000, " + x * {i}") + ";"),
    "a million elements": kernel("x = t[x];", f"static const int t[] = {{{each(10**6, '{i},')}}};"),
    "50,000 cases": kernel(f"switch (x) {{ {each(50_000, 'case {i}: x = {h}; break; ')} }}"),
    "20,000 cases that fall": kernel(f"switch (x) {{ {each(20_000, 'case {i}: x += o[{i}]; ')} }}"),
    "50,000 statements": kernel(each(50_000, "if (x > {i}) o[{i}] = x;\n")),
    "250,000 swizzles": kernel(f"x = {nest(500, '(', 'x', '.x' * 500 + ')')};"),
    "20,000 returns": kernel(each(20_000, "if (o[{i}] > 0) return;\n")),
    "50,000 calls deep": kernel(
        "x = f50000(x);",
        "int f0(int x) { return o[x]; }\n"
        + each(50_000, "int f{i}(int x) {{ return f{h}(x) + 1; }}\n"),
    ),
}


def use_a_small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10))


class LimitsTest(ToolTest):
    def compile(self, name, files, error=None, targets=("echo",)):
        for path, text in (files if isinstance(files, dict) else {"k.slang": files}).items():
            self.write(path, text)
        flags = [flag for target in targets for flag in ("-target", target, "-o", target + ".out")]
        with subprocess.Popen(
            [self.bin / "argotc", "k.slang", *flags],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=use_a_small_stack,
        ) as process:
            # AddressSanitizer warns of an exception that is thrown so deep in a stack.
            messages = re.sub(r"(?s)\A==\d+==WARNING.*?issues/189\n", "", process.stderr.read())
            _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        print(
            f"{name:32}{'refused' if error else '':8}{seconds:6.2f} s{usage.ru_maxrss >> 10:5} MB"
        )
        with self.subTest(name, refused=error is not None):
            self.assertEqual(os.waitstatus_to_exitcode(status), 1 if error else 0, messages[:500])
            if error:
                self.assertRegex(messages[:500], rf"^\S+:\d+:\d+: error: .*{error}")

    def test_at_each_limit_and_one_past_it(self):
        for name, (make, limit, error) in LIMITS.items():
            self.compile(name, make(limit))
            self.compile(name, make(limit + 1), error)

    def test_what_would_never_end_is_refused(self):
        for name, (files, error) in ENDLESS.items():
            self.compile(name, files, error)

    def test_long_flat_input_compiles(self):
        for name, source in FLAT.items():
            self.compile(name, source)

    def test_the_cpu_gives_llvm_a_long_expression_in_short_functions(self):
        source = kernel("x = o[i]; o[i] = x" + each(5_000, " + (x ^ {i})") + ";")
        self.write("k.slang", source.replace("main()", "main(uint i : SV_DispatchThreadID)"))
        code = self.tool("argotc k.slang -target cpu -format llvm -g").stdout
        lengths = [body.split("\n}")[0].count("\n") for body in code.split("\ndefine ")[1:]]
        self.assertGreater(sum(lengths), 10_000)
        self.assertLess(max(lengths), 2_000)

    def test_the_plugins_threads_take_the_deepest_code(self):
        make, limit, _ = LIMITS["statements"]
        self.compile("statements, on two targets", make(limit), None, ("ptx", "spirv"))


if __name__ == "__main__":
    unittest.main()
