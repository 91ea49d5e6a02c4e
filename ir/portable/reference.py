"""Writes the tables of docs/portable-ir.md from ir/opcodes.def and argot/ir.h.

tools/bazel run //ir/portable:reference_test -- --update
"""

import difflib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_PAGE = Path("docs/portable-ir.md")
_OPCODES = Path("ir/opcodes.def")
_HEADER = Path("ir/portable/include/argot/ir.h")
_MARK = "<!-- The rest is generated: tools/bazel run //ir/portable:reference_test -- --update -->\n"

_IMMEDIATES = {
    "None": "",
    "Index": "a part's index",
    "Axis": "axis, 0 to 2",
    "Function": "a function's id",
    "Construct": "a construct's id",
    "Unroll": "`UNROLL_`",
    "Order": "`ORDER_`",
    "Memory": "`MEMORY_` flags",
    "Reduction": "`REDUCE_`",
}
_TYPINGS = {
    "Special": "",
    "Number": "number",
    "Integer": "integer",
    "Logic": "integer or bool",
    "Float": "float",
    "Equality": "any scalar, to bool",
    "Order": "number, to bool",
    "Atomic": "number",
    "AtomicInteger": "integer",
    "Position": "u32",
    "Nothing": "",
}
_FLAGS = {
    "kPure": "",
    "kConstruct": "",
    "kTerminator": "",
    "kEach": "elementwise",
    "kCommutes": "commutes",
    "kReads": "reads",
    "kWrites": "writes",
    "kConvergent": "convergent",
    "kUnique": "unique",
}
_OPCODE = re.compile(r'ARGOT_OP\(\w+, (\d+), "(\w+)", (\w+), (\w+), (\w+), ([^,]+), "(.*)"\)')
_COMMENT = r"/\*((?:(?!\*/).)*)\*/"


def _table(headings: str, rows: list[list[str]]) -> str:
    lines = [headings.split(", "), ["---"] * len(headings.split(", ")), *rows]
    cells = ([cell.replace("|", "\\|").replace("*", "\\*") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def _prose(comment: str) -> str:
    return " ".join(re.sub(r"\n *\*", " ", comment).split())


def _opcode_sections(table: str, header: str) -> Iterator[str]:
    for paragraph in table.split("\n\n"):
        rows = []
        for number, name, operands, immediate, typing, flags, meaning in _OPCODE.findall(paragraph):
            if f', {number}, "{name}")' not in header:
                continue  # It exists only in memory.
            facts = ", ".join(filter(None, (_FLAGS[flag] for flag in flags.split(" | "))))
            count = "any" if operands == "kAny" else operands
            kinds = [_IMMEDIATES[immediate], _TYPINGS[typing]]
            rows.append([f"`{name}`", number, count, *kinds, facts, meaning])
        if not rows:
            continue
        comment = " ".join(re.findall(r"^// (.*)", paragraph, re.MULTILINE))
        title = re.split(r"\.", comment)[0] if comment else "Calls"
        notes = comment[len(title) + 1 :].strip()
        # A first sentence that goes on after its subject is a note as well.
        if "," in title and ":" not in title:
            title, notes = title.split(",")[0], comment
        yield f"### {title}\n"
        if notes:
            yield notes + "\n"
        yield _table("Opcode, Number, Operands, Immediate, Types, Facts, Meaning", rows)


def _members(body: str, pattern: str) -> Iterator[tuple[str, ...]]:
    """Gives the groups of each match, then what the comments above it and beside it say."""
    above = rf"(?:^ *{_COMMENT}\n)?"
    for found in re.finditer(
        rf"{above} *{pattern}(?: *{_COMMENT})?", body, re.DOTALL | re.MULTILINE
    ):
        first, *groups, last = found.groups("")
        yield (*groups, _prose(f"{first} {last}"))


def _record_sections(header: str) -> Iterator[str]:
    words: dict[str, int] = {"uint32_t": 1, "ArgotIrId": 1}
    pattern = rf"(?:{_COMMENT}\n)?typedef struct (\w+) \{{\n(.*?)\}} "
    for comment, name, body in re.findall(pattern, header, re.DOTALL):
        rows = []
        words[name] = 0
        for kind, field, length, meaning in _members(body, r"(\w+) (\w+)(\[\d\])?;"):
            rows.append([str(4 * words[name]), f"`{kind} {field}{length}`", meaning])
            words[name] += words[kind] * int(length.strip("[]") or 1)
        yield f"### {name}\n"
        if comment:
            yield _prose(comment) + "\n"
        yield _table("Byte, Field, Meaning", rows)


def _constants(header: str) -> str:
    rows = [
        [f"`{name}`", number, meaning]
        for body in re.findall(r"^enum \{(.*?)\};", header, re.DOTALL | re.MULTILINE)
        for name, number, meaning in _members(body, r"ARGOT_IR_(\w+) = (\d+),?")
        if name != "OP_NONE"
    ]
    return _table("After `ARGOT_IR_`, Value, Meaning", rows)


def _generate() -> str:
    header = _HEADER.read_text()
    opcodes = _opcode_sections(_OPCODES.read_text(), header)
    records = _record_sections(header)
    sections = [*opcodes, "## Records\n", *records, "## Constants\n", _constants(header)]
    return "\n".join([_PAGE.read_text().partition(_MARK)[0] + _MARK, *sections])


def main() -> int:
    if sys.argv[1:] == ["--update"]:
        os.chdir(os.environ.get("BUILD_WORKSPACE_DIRECTORY", "."))
        _PAGE.write_text(_generate())
    stored, current = (text.splitlines(keepends=True) for text in (_PAGE.read_text(), _generate()))
    if stored == current:
        return 0
    sys.stdout.writelines(difflib.unified_diff(stored, current))
    print(f"error: {_PAGE} is out of date. {__doc__}")
    return 1


if __name__ == "__main__":
    sys.exit(main())
