"""Fits a seat's cards into its room, overlapped so that every index still shows."""

from math import ceil

from cardenvs.views.drawing.canvas import Canvas, Rect
from cardenvs.views.drawing.picture import Group
from cardenvs.views.drawing.svg import HEIGHT, WIDTH

CAPTION = 15  # the size of its type

_CARD_WIDTHS = (96, 80, 68, 56, 48, 40)  # few, because each card is rasterized at each
_INDEX_WIDTH, _INDEX_HEIGHT = 0.33, 0.42  # as parts of a card
_GAP = 8


def card_height(width: int) -> int:
    return width * HEIGHT // WIDTH


def lay_out(canvas: Canvas, hand: list[str], sets: list[Group], room: Rect, ink: str) -> None:
    """The hand on the left, in as many rows as it needs, and the sets on the right."""
    height = room.height - (CAPTION + 5 if sets else 0)
    for width in _CARD_WIDTHS:
        spans = [_span(len(group.images), width, _INDEX_WIDTH) + _GAP for group in sets]
        free = room.width - sum(spans)
        per_row = 1 + max(0, int((free - width) / (width * _INDEX_WIDTH)))
        rows = ceil(len(hand) / per_row)
        tall = _span(max(rows, 1), card_height(width), _INDEX_HEIGHT)
        if free >= (width if hand else 0) and tall <= height and (rows <= 1 or not sets):
            break

    per_row = ceil(len(hand) / rows) if hand else 0
    # Where there is room, the cards spread out until they lie side by side.
    step = min(1.05, (free / width - 1) / max(per_row - 1, 1))
    hand_span = _span(per_row, width, step) if hand else 0
    x, y = room.x + (free - hand_span) / 2, room.y + (height - tall) / 2
    for place, card in enumerate(hand):
        row, column = divmod(place, per_row)
        drop = row * card_height(width) * _INDEX_HEIGHT
        canvas.draw(card, x + column * width * step, y + drop, width)

    x += hand_span
    for group, span in zip(sets, spans, strict=True):
        for place, card in enumerate(group.images):
            canvas.draw(card, x + _GAP + place * width * _INDEX_WIDTH, y, width)
        below = y + card_height(width) + CAPTION - 2
        canvas.write(group.caption, x + (_GAP + span) / 2, below, CAPTION, ink, "m")
        x += span


def _span(cards: int, size: int, step: float) -> float:
    return size * (1 + (cards - 1) * step)
