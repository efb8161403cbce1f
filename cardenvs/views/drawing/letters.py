"""The capitals and digits that cards need, as strokes of a round pen, so no font is needed."""

_TALL = 100
_PEN = 24
_GAP = 35  # between the center lines of neighboring letters

# A letter's width, and the center line of its strokes.
_LETTERS = {
    "0": (54, "M27 0C63 0 63 100 27 100C-9 100 -9 0 27 0Z"),
    "1": (22, "M0 17L22 0V100"),
    "2": (60, "M2 21C8 -8 62 -7 58 29C56 52 20 70 1 100H60"),
    "3": (60, "M3 13C20 -10 59 -1 55 25Q52 45 27 47Q60 48 60 73C60 104 14 108 0 85"),
    "4": (68, "M52 100V0L0 70H68"),
    "5": (60, "M54 0H10L5 45C30 30 60 42 60 69C60 103 16 108 1 87"),
    "6": (62, "M50 3C18 -8 0 22 0 62C0 114 62 108 62 69C62 33 8 31 0 64"),
    "7": (60, "M0 0H60L20 100"),
    "8": (62, "M31 46C-4 44 -4 0 31 0S66 44 31 46C-10 48 -10 100 31 100S72 48 31 46Z"),
    "9": (62, "M12 97C44 108 62 78 62 38C62 -14 0 -8 0 31C0 67 54 69 62 36"),
    "A": (72, "M0 100L36 0L72 100M12 72H60"),
    "B": (60, "M0 0H27C62 0 62 47 27 47H0H30C70 47 70 100 30 100H0Z"),
    "C": (68, "M68 13C44 -12 0 2 0 50S44 112 68 87"),
    "D": (68, "M0 0H22C83 0 83 100 22 100H0Z"),
    "E": (52, "M52 0H0V100H52M0 49H44"),
    "F": (50, "M50 0H0V100M0 51H42"),
    "G": (74, "M68 12C44 -12 0 2 0 50C0 112 74 112 74 68V56H46"),
    "H": (62, "M0 0V100M62 0V100M0 50H62"),
    "I": (0, "M0 0V100"),
    "K": (60, "M0 0V100M56 0L2 58M22 42L60 100"),
    "L": (48, "M0 0V100H48"),
    "M": (84, "M0 100V0L42 62L84 0V100"),
    "N": (66, "M0 100V0L66 100V0"),
    "O": (78, "M39 0C91 0 91 100 39 100C-13 100 -13 0 39 0Z"),
    "P": (58, "M0 100V0H26C69 0 69 58 26 58H0"),
    "R": (60, "M0 100V0H26C68 0 68 56 26 56H0M28 56L60 100"),
    "S": (58, "M54 10C34 -8 2 0 2 25C2 54 58 42 58 74C58 103 18 107 0 87"),
    "T": (64, "M0 0H64M32 0V100"),
    "U": (64, "M0 0V64C0 112 64 112 64 64V0"),
    "W": (108, "M0 0L25 100L54 22L83 100L108 0"),
    "Z": (64, "M2 0H62L0 100H64"),
}
UNDERLINED = ("6", "9")
_UNDERLINE = (
    '<path transform="scale(1 .6)" d="M6 218H56"/>'  # flattened, to be thinner than the pen
)


def word(text: str, x: float, y: float, height: float, fill: str, squeeze: float = 1) -> str:
    """`text` in capitals, centered on (x, y). A lone 6 or 9 is underlined."""
    strokes, left = "", 0
    for letter in text.upper():
        width, path = _LETTERS[letter]
        strokes += f'<path transform="translate({left})" d="{path}"/>'
        left += width + _GAP
    if text in UNDERLINED:
        strokes += _UNDERLINE
    scaled = f"scale({squeeze * height / _TALL:g} {height / _TALL:g})"
    centered = f"translate({(_GAP - left) / 2:g} {-_TALL / 2:g})"
    return (
        f'<g transform="translate({x:g} {y:g}) {scaled} {centered}" fill="none" stroke="{fill}"'
        f' stroke-width="{_PEN}" stroke-linecap="round" stroke-linejoin="round">{strokes}</g>'
    )
