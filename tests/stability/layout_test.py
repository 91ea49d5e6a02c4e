"""Today's C headers keep every field, offset, type and number that version 1's had."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

FROZEN = ["tests/stability/v1"]
CURRENT = ["backends/api/include", "ir/portable/include", "runtime/api/include"]
CURRENT += ["backends/cpu/launch", "backends/cpu/launch/include"]
INCLUDES = '#include <argot/argot.h>\n#include "abi.h"\n'


def clang(folders, source, *flags):
    command = [os.environ["CLANG"], "-xc", "-std=c99", "-ffreestanding", *flags, "-"]
    command += [flag + str(folder) for folder in folders for flag in ("-iquote", "-idirafter")]
    return subprocess.check_output(command, input=INCLUDES + source, text=True)


def describe(folders):
    """Maps the name of each fact about the interface to its value."""
    facts = {}
    numbers = {"ARGOT_IR_MAGIC": "ARGOT_IR_MAGIC"}
    for node in json.loads(clang(folders, "", "-fsyntax-only", "-Xclang", "-ast-dump=json"))[
        "inner"
    ]:
        name = node.get("name", "")
        members = node.get("inner", [])
        if node["kind"] == "EnumDecl":
            numbers |= {each["name"]: each["name"] for each in members if "name" in each}
        elif node["kind"] in ("TypedefDecl", "FunctionDecl") and name.lower().startswith("argot"):
            facts[f"type of {name}"] = node["type"]["qualType"]
        elif node["kind"] == "RecordDecl" and name.startswith("Argot"):
            fields = [each for each in members if each["kind"] == "FieldDecl"]
            for field in fields:
                facts[f"type of {name}.{field['name']}"] = field["type"]["qualType"]
                numbers[f"offset of {name}.{field['name']}"] = f"offsetof({name}, {field['name']})"
            # The others are in arrays and inside other structs, so they can't grow.
            if fields and fields[0]["name"] not in ("struct_size", "record"):
                numbers[f"size of {name}"] = f"sizeof({name})"
    source = f"const uint64_t numbers[] = {{{', '.join(numbers.values())}}};"
    values = re.findall(r"i64 (\d+)", clang(folders, source, "-S", "-emit-llvm", "-o-"))
    return facts | dict(zip(numbers, map(int, values), strict=True))


def broken_promises(folders):
    now = describe(folders)
    return [name for name, value in describe(FROZEN).items() if now.get(name) != value]


class LayoutTest(unittest.TestCase):
    def test_nothing_has_moved_or_gone(self):
        self.assertEqual(broken_promises(CURRENT), [])

    def test_the_frozen_headers_are_version_1s(self):
        facts = describe(FROZEN)
        expected = {
            "offset of ArgotHost.add_listing": 72,
            "offset of ArgotListing.line_count": 64,
            "offset of ArgotTargetOptions.settings": 56,
            "offset of ArgotTargetInfo.fingerprint": 32,
            "offset of ArgotDeviceInfo.buffer_alignment": 112,
            "offset of ArgotParameter.byte_size": 40,
            "offset of ArgotKernel.parameters": 40,
            "offset of ArgotLaunch.stream": 32,
            "offset of ArgotArgument.samplers": 48,
            "offset of ArgotTextureInfo.levels": 36,
            "offset of ArgotSampler.comparison": 28,
            "offset of ArgotDriver.stop_timer": 160,
            "offset of ArgotBackend.driver": 136,
            "offset of ArgotIrInstruction.operands": 32,
            "size of ArgotBufferRange": 24,
            "offset of ArgotCompileOptions.defines": 120,
            "size of ArgotCpuKernel": 80,
            "ARGOT_CPU_ABI_VERSION": 1,
            "ARGOT_IR_OP_IF": 10,
            "ARGOT_IR_OP_ADD": 40,
            "ARGOT_IR_OP_TEXTURE_GATHER_COMPARE": 277,
        }
        self.assertEqual({name: facts[name] for name in expected}, expected)

    def test_a_change_is_noticed(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(FROZEN[0], folder, copy_function=shutil.copyfile, dirs_exist_ok=True)

        def edit(name, old, new):
            path = folder / "argot" / name
            path.write_text(path.read_text().replace(old, new))

        edit("backend.h", "} ArgotLaunch;", "uint64_t grown; } ArgotLaunch;")
        self.assertEqual(broken_promises([folder]), [])
        edit("backend.h", "ArgotString help;", "ArgotString value, help;")
        edit("backend.h", "double* seconds", "float* seconds")
        edit("ir.h", "X(SUB, 41,", "X(SUB, 49,")
        self.assertCountEqual(
            broken_promises([folder]),
            ["offset of ArgotOption.help", "type of ArgotDriver.stop_timer", "ARGOT_IR_OP_SUB"],
        )


if __name__ == "__main__":
    unittest.main()
