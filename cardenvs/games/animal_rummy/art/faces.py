"""The faces and the back. The corner repeats the animal and the border's shape, for a full hand."""

from cardenvs.games.animal_rummy.cards import ANIMAL_NAMES, COLOR_NAMES
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.drawing.backs import patterned_back
from cardenvs.games.drawing.colors import COLORS, Color
from cardenvs.games.drawing.letters import word
from cardenvs.games.drawing.svg import (
    INK,
    PAPER,
    card_document,
    drawing,
    icon_document,
    panel,
    placed,
)

_BORDER = 24
_BORDER_SPOTS = (
    *((x, 13) for x in (83, 117, 151)),
    *((187, y) for y in (45, 77, 108, 140, 172, 203, 235)),
    *((x, 267) for x in (49, 83, 117, 151)),
    *((13, y) for y in (140, 172, 203, 235)),
    *((184, 16), (184, 264), (16, 264)),
)
_PAW = (
    '<path d="M50 46C64 46 67 58 76 66C88 80 74 94 61 89Q50 85 39 89C26 94 12 80 24 66'
    'C33 58 36 46 50 46Z"/>'
    '<ellipse cx="36" cy="24" rx="11" ry="15"/><ellipse cx="64" cy="24" rx="11" ry="15"/>'
    '<ellipse cx="13" cy="46" rx="10" ry="13"/><ellipse cx="87" cy="46" rx="10" ry="13"/>'
)


def card(options: Options, face: int) -> str:
    animal_number, color_number = divmod(face, options.deck[1])
    name, color = ANIMAL_NAMES[animal_number], COLORS[COLOR_NAMES[color_number]]
    animal = _animal(name)
    return card_document(
        _border(color),
        word(name, 119, 58, 20, INK, squeeze=0.82 if len(name) > 4 else 1),
        placed(animal, 101, 173, 142),
        _index(animal, color),
    )


def back() -> str:
    return patterned_back(_PAW, "#27407c", "#42609f", "#ffc98a")


def symbol(options: Options, index: int) -> str:
    animals = options.deck[0]
    if index < animals:
        return icon_document(_animal(ANIMAL_NAMES[index]))
    return icon_document(placed(COLORS[COLOR_NAMES[index - animals]].emblem, 50, 50, 94))


def _animal(name: str) -> str:
    return drawing(__package__, f"animals/{name}.svg")


def _border(color: Color) -> str:
    shape = color.shape(color.dark if color.is_light else PAPER)
    shapes = "".join(placed(shape, x, y, 16) for x, y in _BORDER_SPOTS)
    return panel(0, color.main) + shapes + panel(_BORDER + 1, color.pale)


def _index(animal: str, color: Color) -> str:
    tab = f'fill="{PAPER}" stroke="{color.main}" stroke-width="5"'
    return (
        f'<rect x="4.5" y="4.5" width="57" height="102" rx="14" {tab}/>'
        + placed(animal, 33, 34, 50)
        + placed(color.emblem, 33, 81, 36)
    )
