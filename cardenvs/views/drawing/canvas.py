"""Pixels. resvg draws each SVG once, and Pillow pastes the results and writes the words."""

from functools import cache, lru_cache
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.extras import needs_extra
from cardenvs.views.drawing.svg import document

with needs_extra("render"):
    import resvg_py
    from font_fredoka_one import FredokaOne
    from PIL import Image, ImageDraw, ImageFont


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Canvas:
    def __init__(self, background: str, width: int) -> None:
        self._image = _rasterized(background, width).convert("RGB")
        self._pen = ImageDraw.Draw(self._image)

    def draw(self, svg: str, x: float, y: float, width: int) -> None:
        """Put an SVG's top left corner at (x, y)."""
        sprite = _rasterized(svg, width)
        self._image.paste(sprite, (round(x), round(y)), sprite)

    def plate(self, box: Rect, fill: str, opacity: float = 1, edge: str = "none") -> None:
        """A rounded rectangle. Pillow's own has jagged corners."""
        shape = (
            f'<rect x="2" y="2" width="{box.width - 4}" height="{box.height - 4}" rx="14"'
            f' fill="{fill}" fill-opacity="{opacity}" stroke="{edge}" stroke-width="4"/>'
        )
        self.draw(document(box.width, box.height, shape), box.x, box.y, box.width)

    def write(self, text: str, x: float, y: float, size: int, fill: str, align: str = "l") -> None:
        """`align` says if x is the left, middle or right ("l", "m", "r"). y is the middle."""
        self._pen.text((round(x), round(y)), text, fill, _font(size), anchor=f"{align}m")

    def pixels(self) -> NDArray[np.uint8]:
        return np.array(self._image)


@lru_cache(maxsize=1024)
def text_width(text: str, size: int) -> float:
    return _font(size).getlength(text)


@lru_cache(maxsize=256)
def shortened(text: str, size: int, room: float) -> str:
    """As much of the text as fits, with dots if that is not all."""
    if text_width(text, size) <= room:
        return text
    while text and _font(size).getlength(f"{text}...") > room:
        text = text[:-1]
    return f"{text.rstrip()}..."


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    # The other layout engine needs a system library, so frames would differ between machines.
    return ImageFont.truetype(FredokaOne, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=512)
def _rasterized(svg: str, width: int) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, width=width, skip_system_fonts=True)
    return Image.open(BytesIO(png)).convert("RGBA")
