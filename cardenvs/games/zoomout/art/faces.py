"""The faces and the back. No index is repeated upside down, where a 6 would read as a 9."""

from cardenvs.games.zoomout.cards import RANK_NAMES, RANKS, SUIT_NAMES, WILD, ZOOM
from cardenvs.games.zoomout.options import Options
from cardenvs.views.drawing.colors import BOLT, COLORS, STAR, Color
from cardenvs.views.drawing.letters import UNDERLINED, word
from cardenvs.views.drawing.svg import (
    INK,
    PAPER,
    card_document,
    drawing,
    panel,
    patterned_back,
    placed,
)

_SUITS = [COLORS[name] for name in SUIT_NAMES]
_MARGIN = 7
_INDEX_X = 40
# How far below a shape's center its widest part lies, where the rank goes.
_RANK_DROP = {"red": -1, "yellow": 4, "green": 0, "blue": 17}
# Ranks that are wide or underlined are written smaller.
_RANK_HEIGHT = {"6": 54, "9": 54, "10": 54, "OO": 42, "M": 54}
_INDEX_HEIGHT = {"10": 33, "OO": 24}


def card(options: Options, face: int) -> str:
    if face == WILD:
        return _wild()
    if face == ZOOM:
        return _zoom()
    suit, rank = divmod(face, RANKS)
    return _ordinary(SUIT_NAMES[suit], RANK_NAMES[rank])


def back() -> str:
    return patterned_back(f'<path d="{BOLT}"/>', "#6236b5", "#8259d1", "#ffd21f")


def symbol(options: Options, index: int) -> str:
    return _SUITS[index].icon


def _ordinary(suit: str, rank: str) -> str:
    color = COLORS[suit]
    middle = 183 + _RANK_DROP[suit] - (8 if rank in UNDERLINED else 0)
    ink = INK if color.is_light else PAPER
    return card_document(
        panel(_MARGIN, color.main),
        _confetti(color),
        f'<g opacity=".35">{placed(color.shape(color.dark), 102, 189, 162)}</g>',
        placed(color.shape(PAPER), 100, 183, 162),
        word(rank, 100, middle, _RANK_HEIGHT.get(rank, 60), color.dark),
        _pupils(middle) if rank == "OO" else "",
        word(rank, _INDEX_X, 40, _INDEX_HEIGHT.get(rank, 36), ink),
        placed(color.shape(ink), _INDEX_X, 92, 34),
    )


def _confetti(color: Color) -> str:
    spots = ((160, 42, 38, 16), (116, 34, 20, -14), (130, 74, 16, 24), (172, 88, 18, -20))
    shapes = "".join(placed(color.shape(PAPER), *spot) for spot in spots)
    return f'<g opacity="{0.55 if color.is_light else 0.28}">{shapes}</g>'


def _pupils(y: float) -> str:
    """They turn the OO into a pair of eyes, so that it is not taken for two zeros."""
    return "".join(f'<circle cx="{x}" cy="{y + 3}" r="6.5" fill="{INK}"/>' for x in (79, 126))


def _wild() -> str:
    return card_document(
        panel(_MARGIN, "#f3e9ff"),
        placed(_wheel(with_shapes=True), 106, 150, 148),
        word("Wild", 100, 248, 26, INK),
        word("W", _INDEX_X + 1, 36, 32, INK),
        placed(_wheel(with_shapes=False), _INDEX_X - 6, 80, 34),
        *(placed(_star("#b48be8"), *spot) for spot in ((164, 42, 32, 14), (124, 38, 18, -12))),
    )


def _wheel(with_shapes: bool) -> str:
    """A quarter for each suit."""
    quarters = [
        f'<path transform="rotate({90 * turn} 50 50)" d="M50 50H2A48 48 0 0 1 50 2Z"'
        f' fill="{color.main}" stroke="{PAPER}" stroke-width="2.5" stroke-linejoin="round"/>'
        for turn, color in enumerate(_SUITS)
    ]
    shapes = [
        placed(color.shape(INK if color.is_light else PAPER), x, y, 26)
        for color, (x, y) in zip(_SUITS, ((30, 31), (70, 30), (70, 69), (30, 69)), strict=True)
    ]
    return "".join(quarters + shapes if with_shapes else quarters)


def _zoom() -> str:
    rocket = drawing(__package__, "rocket.svg")
    stars = ((100, 34, 16), (172, 30, 12), (34, 128, 15), (168, 168, 20), (134, 198, 11))
    return card_document(
        panel(_MARGIN, "#232560"),
        '<circle cx="108" cy="130" r="68" fill="#363a8a"/>',
        *(placed(_star("#ffe25c"), *star) for star in stars),
        placed(rocket, 106, 130, 180, tilt=36),
        word("ZOOM", 100, 241, 33, "#ffd21f"),
        placed(rocket, _INDEX_X - 3, 50, 72),
    )


def _star(fill: str) -> str:
    return f'<path d="{STAR}" fill="{fill}"/>'
