"""The colors of suits and borders. Each has a shape of its own, for those who cannot tell hues."""

from typing import NamedTuple

from cardenvs.views.drawing.svg import INK, icon_document, placed

HEART = "M50 93C22 75 4 57 4 34C4 8 37 2 50 22C63 2 96 8 96 34C96 57 78 75 50 93Z"
TRIANGLE = "M44 12Q50 2 56 12L94 78Q99 88 88 88H12Q1 88 6 78Z"
STAR = (
    "M45 6Q50 -1 55 6L67 28L92 34Q101 37 95 45L79 63L80 88Q79 97 70 93L50 84L30 93Q21 97 20 88"
    "L21 63L5 45Q-1 37 8 34L33 28Z"
)
CLOVER = (
    "M26 36C14 -8 86 -8 74 36C110 38 102 90 67 84Q61 83 56 80Q57 90 62 97H38Q43 90 44 80"
    "Q39 83 33 84C-2 90 -10 38 26 36Z"
)
DROP = "M50 3C62 21 86 40 86 62C86 83 70 96 50 96S14 83 14 62C14 40 38 21 50 3Z"
DIAMOND = "M46 5Q50 0 54 5L87 46Q90 50 87 54L54 95Q50 100 46 95L13 54Q10 50 13 46Z"
FLOWER = (
    "M33 29A18 18 0 1 1 67 29A18 18 0 1 1 77 61A18 18 0 1 1 50 80A18 18 0 1 1 23 61"
    "A18 18 0 1 1 33 29ZM50 41A11 11 0 0 0 50 63A11 11 0 0 0 50 41Z"
)
SQUARE = "M19 12H81Q88 12 88 19V81Q88 88 81 88H19Q12 88 12 81V19Q12 12 19 12Z"
MOON = "M52 6A44 44 0 1 0 92 66A37 37 0 0 1 52 6Z"
RING = "M50 7A43 43 0 0 1 50 93A43 43 0 0 1 50 7ZM50 29A21 21 0 0 0 50 71A21 21 0 0 0 50 29Z"
CLOUD = "M24 80A19 19 0 0 1 21 42C21 13 63 9 69 38C101 34 105 80 76 80Z"
WAVES = "M6 24Q28 4 50 22T94 20V40Q72 60 50 42T6 44ZM6 62Q28 42 50 60T94 58V78Q72 98 50 80T6 82Z"
BOLT = "M42 4H74L60 36H86L34 97L43 57H17Z"
CROSS = "M36 7H64V36H93V64H64V93H36V64H7V36H36Z"
CROWN = "M5 22L30 45L50 13L70 45L95 22L85 84H15Z"
HOURGLASS = "M17 7H83V19L59 50L83 81V93H17V81L41 50L17 19Z"


class Color(NamedTuple):
    main: str
    dark: str
    pale: str
    outline: str  # of its shape
    is_light: bool = False  # so that white would not show on it

    def shape(self, fill: str, edge: str = "none", edge_width: float = 5) -> str:
        stroke = f'stroke="{edge}" stroke-width="{edge_width:g}" stroke-linejoin="round"'
        return f'<path d="{self.outline}" fill="{fill}" {stroke}/>'

    @property
    def emblem(self) -> str:
        """The shape in its own color, on any background."""
        return self.shape(self.main, INK)

    @property
    def icon(self) -> str:
        return icon_document(placed(self.emblem, 50, 50, 94))


COLORS = {
    "red": Color("#e0333c", "#a3182a", "#ffe9e6", HEART),
    "orange": Color("#ff8a1f", "#a84a00", "#fff0dc", TRIANGLE),
    "yellow": Color("#ffd21f", "#8a5c00", "#fff9d9", STAR, is_light=True),
    "green": Color("#27a552", "#11652f", "#e6f8e3", CLOVER),
    "blue": Color("#2483ea", "#124c9c", "#e3f2ff", DROP),
    "purple": Color("#8540c4", "#55218a", "#f3e9ff", DIAMOND),
    "pink": Color("#ff8fc4", "#b02d6e", "#ffedf6", FLOWER),
    "brown": Color("#86532d", "#573116", "#f7ecdf", SQUARE),
    "black": Color("#24222b", "#24222b", "#eeedf2", MOON),
    "white": Color("#ffffff", "#66626f", "#f0efeb", RING, is_light=True),
    "gray": Color("#7d7f87", "#47494f", "#f1f1f3", CLOUD),
    "teal": Color("#0c9a9c", "#075c5e", "#dff7f5", WAVES),
    "lime": Color("#b2e62e", "#4d7300", "#f5fddc", BOLT, is_light=True),
    "navy": Color("#1d2f78", "#1d2f78", "#e6eafb", CROSS),
    "gold": Color("#cc9c22", "#755400", "#fbf2d5", CROWN),
    "silver": Color("#c9d0db", "#566074", "#f6f8fb", HOURGLASS, is_light=True),
}
