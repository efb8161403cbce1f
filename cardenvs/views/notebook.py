"""What a terminal would show, as a string or as a notebook's HTML."""

import io
from collections.abc import Iterable

from rich.console import Console, RenderableType

_WIDTH = 100
_BLOCK = '<pre style="line-height: 1.2; white-space: pre; overflow-x: auto">{code}</pre>'


def _recorded(parts: Iterable[RenderableType]) -> Console:
    console = Console(file=io.StringIO(), record=True, width=_WIDTH, force_jupyter=False)
    for part in parts:
        console.print(part)
    return console


def as_text(parts: Iterable[RenderableType]) -> str:
    return _recorded(parts).export_text().rstrip()


def as_html(parts: Iterable[RenderableType]) -> str:
    """Its styles are inline, so that they touch nothing else in the notebook."""
    return _recorded(parts).export_html(inline_styles=True, code_format=_BLOCK)
