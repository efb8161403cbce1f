"""The faces and the back. The corner repeats the animal and the border's shape, for a full hand."""

from cardenvs.games.animal_rummy.cards import ANIMAL_NAMES, COLOR_NAMES
from cardenvs.games.animal_rummy.options import Options
from cardenvs.views.drawing.colors import COLORS, Color
from cardenvs.views.drawing.letters import word
from cardenvs.views.drawing.svg import (
    INK,
    PAPER,
    card_document,
    drawing,
    icon_document,
    panel,
    patterned_back,
    placed,
)

# A white rim keeps a green border from melting into a green table.
_RIM, _BORDER = 5, 27
_BORDER_SPOTS = (
    *((x, 16) for x in (84, 117, 150)),
    *((184, y) for y in (49, 79, 110, 140, 170, 201, 231)),
    *((x, 264) for x in (50, 83, 117, 150)),
    *((16, y) for y in (140, 170, 201, 231)),
    *((182, 18), (182, 262), (18, 262)),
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
        word(name, 119, 60, 19, INK, squeeze=0.82 if len(name) > 4 else 1),
        placed(animal, 100, 175, 136),
        _index(animal, color),
    )


def back() -> str:
    return patterned_back(_PAW, "#27407c", "#42609f", "#ffc98a")


def symbol(options: Options, index: int) -> str:
    animals = options.deck[0]
    if index < animals:
        return icon_document(_animal(ANIMAL_NAMES[index]))
    return COLORS[COLOR_NAMES[index - animals]].icon


def _animal(name: str) -> str:
    return drawing(__package__, f"animals/{name}.svg")


def _border(color: Color) -> str:
    shape = color.shape(color.dark if color.is_light else PAPER)
    shapes = "".join(placed(shape, x, y, 15) for x, y in _BORDER_SPOTS)
    return panel(_RIM, color.main) + shapes + panel(_BORDER, color.pale)


def _index(animal: str, color: Color) -> str:
    tab = f'fill="{PAPER}" stroke="{color.main}" stroke-width="4"'
    return (
        f'<rect x="7" y="7" width="57" height="101" rx="11" {tab}/>'
        + placed(animal, 35.5, 36, 50)
        + placed(color.emblem, 35.5, 83, 36)
    )
