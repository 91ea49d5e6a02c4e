import json
from typing import Any

from argot import _c, _native


class Report:
    """What a target made of a kernel. It prints as text, and a notebook shows it as a page."""

    def __init__(self, program: _native.Program) -> None:
        self._program = program

    def html(self) -> str:
        """A whole page, which needs no other file."""
        return self._program.text(_c.PART_REPORT_HTML)

    def json(self) -> dict[str, Any]:
        """What `argotc -report-json` writes, parsed."""
        return dict(json.loads(self._program.text(_c.PART_REPORT_JSON)))

    def __repr__(self) -> str:
        return self._program.text(_c.PART_REPORT)

    def _repr_html_(self) -> str:
        import html

        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="Argot report" sandbox="allow-scripts"'
            f' style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.html())}">'
            "</iframe>"
        )
