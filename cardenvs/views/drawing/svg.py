"""Pieces of SVG. They use no ids, styles or fonts, so any number of cards can share a page."""

from functools import cache
from importlib.resources import files

WIDTH, HEIGHT = 200, 280
ICON = 100  # the side of the square that shapes and drawings are made in
CORNER = 18

INK = "#33263f"
PAPER = "#fffdf7"


def card_document(*parts: str) -> str:
    """A card with these parts on it. A faint edge sets it off from the card beneath."""
    edge = f'fill="none" stroke="{INK}" stroke-opacity=".45" stroke-width="2"'
    outline = f'<rect {_inset(1)} rx="{CORNER - 1}" {edge}/>'
    return document(WIDTH, HEIGHT, panel(0, PAPER), *parts, outline)


def icon_document(*parts: str) -> str:
    return document(ICON, ICON, *parts)


def document(width: int, height: int, *parts: str) -> str:
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    return "".join([root, *parts, "</svg>"])


def panel(margin: int, fill: str) -> str:
    """A rounded rectangle, this far inside the card's edge."""
    return f'<rect {_inset(margin)} rx="{max(CORNER - margin, 11)}" fill="{fill}"/>'


def _inset(margin: int) -> str:
    return f'x="{margin}" y="{margin}" width="{WIDTH - 2 * margin}" height="{HEIGHT - 2 * margin}"'


def placed(icon: str, x: float, y: float, size: float, tilt: float = 0) -> str:
    """An icon with its center at (x, y), turned clockwise by `tilt` degrees."""
    moves = f"translate({x:g} {y:g}) rotate({tilt:g}) scale({size / ICON:g}) translate(-50 -50)"
    return f'<g transform="{moves}">{icon}</g>'


def patterned_back(motif: str, ground: str, pattern: str, badge: str) -> str:
    """Staggered rows of a motif, around a large one on a badge. The motif has no fill."""
    rows = "".join(
        placed(motif, x, 32 + 36 * row, 26, tilt=18 if row % 2 else -18)
        for row in range(7)
        for x in ((56, 100, 144) if row % 2 else (34, 78, 122, 166))
    )
    return card_document(
        panel(8, ground),
        f'<g fill="{pattern}">{rows}</g>',
        f'<circle cx="100" cy="140" r="62" fill="{ground}"/>',
        f'<circle cx="100" cy="140" r="52" fill="{badge}" stroke="{PAPER}" stroke-width="6"/>',
        f'<g fill="{ground}">{placed(motif, 100, 140, 68)}</g>',
    )


@cache
def drawing(package: str, path: str) -> str:
    """What is inside the root element of one of a package's .svg files."""
    whole = files(package).joinpath(path).read_text(encoding="utf-8")
    return whole.partition(">")[2].rpartition("</svg>")[0]
