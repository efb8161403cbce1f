"""Lays out a picture: a headline, and two rows of seats with the piles and rules between them."""

import numpy as np
from numpy.typing import NDArray

from cardenvs.views.drawing.canvas import Canvas, Rect, shortened, text_width
from cardenvs.views.drawing.colors import COLORS
from cardenvs.views.drawing.fans import CAPTION, card_height, lay_out
from cardenvs.views.drawing.picture import Group, Picture, Pile, Rule, Seat
from cardenvs.views.drawing.svg import INK, PAPER, document, icon_document

WIDTH, HEIGHT = 1024, 672  # multiples of 16, which video codecs like

_MARGIN = 12
_HEADLINE_HEIGHT = 48
_SEAT_HEIGHT, _WIDEST_SEAT = 192, 640
_FAR_ROW, _MIDDLE, _NEAR_ROW = 58, 262, 468
_RULES = Rect(516, _MIDDLE, WIDTH - 516 - _MARGIN, 194)
_PILE_CARD = 104
_ICON = 56

_GOLD, _SHADE, _FAINT = COLORS["yellow"].main, "#06281f", "#cdeadd"
_FELT = document(
    WIDTH,
    HEIGHT,
    '<radialGradient id="felt" r=".75"><stop stop-color="#2c9474"/>'
    '<stop offset="1" stop-color="#17604d"/></radialGradient>',
    f'<rect width="{WIDTH}" height="{HEIGHT}" fill="url(#felt)"/>',
    f'<rect width="{WIDTH}" height="{_HEADLINE_HEIGHT}" fill="{INK}"/>',
)
_POINTER = icon_document(f'<path d="M18 8L90 50L18 92Z" fill="{_GOLD}"/>')
_CROWN = COLORS["gold"].icon


def paint(picture: Picture) -> NDArray[np.uint8]:
    canvas = Canvas(_FELT, WIDTH)
    ink = _GOLD if any(seat.has_won for seat in picture.seats) else PAPER
    size = 24 if text_width(picture.headline, 24) < WIDTH - 2 * _MARGIN else 18
    canvas.write(picture.headline, WIDTH / 2, _HEADLINE_HEIGHT / 2, size, ink, "m")
    for place, box in enumerate(_seat_boxes(len(picture.seats))):
        _seat(canvas, picture.seats[(picture.nearest + place) % len(picture.seats)], box)
    _middle(canvas, picture)
    _rules(canvas, picture.rules)
    return canvas.pixels()


def _seat_boxes(players: int) -> list[Rect]:
    """Clockwise from the bottom, so that a seat's left is its left."""
    near = players // 2
    boxes = [*reversed(_row(near, _NEAR_ROW)), *_row(players - near, _FAR_ROW)]
    return boxes[near // 2 :] + boxes[: near // 2]


def _row(seats: int, y: int) -> list[Rect]:
    step = min((WIDTH - _MARGIN) // seats, _WIDEST_SEAT)
    left = (WIDTH - step * seats + _MARGIN) // 2
    return [Rect(left + step * place, y, step - _MARGIN, _SEAT_HEIGHT) for place in range(seats)]


def _seat(canvas: Canvas, seat: Seat, box: Rect) -> None:
    if seat.has_won:
        canvas.plate(box, "#ffe27a", edge=PAPER)
    else:
        canvas.plate(box, _SHADE, 0.35, edge=_GOLD if seat.to_act else "none")
    ink, faint = (INK, INK) if seat.has_won else (_GOLD if seat.to_act else PAPER, _FAINT)
    x, y = box.x + 16, box.y + 23
    if seat.has_won or seat.to_act:
        canvas.draw(_CROWN if seat.has_won else _POINTER, x, y - 8, 16)
        x += 20
    canvas.write(seat.name, x, y, 18, ink)
    canvas.write(seat.note, box.x + box.width - 16, y + 1, 13, faint, "r")
    room = Rect(box.x + 12, box.y + 42, box.width - 24, box.height - 54)
    if seat.has_won and not (seat.hand or seat.sets):
        canvas.draw(_CROWN, room.x + (room.width - 120) / 2, room.y, 120)
    lay_out(canvas, seat.hand, seat.sets, room, faint)


def _middle(canvas: Canvas, picture: Picture) -> None:
    """The piles and then the signs, to the left of the rules."""
    step = 124
    x = _MARGIN + step // 2 + (12 if picture.signs else step)
    for pile in picture.piles:
        _pile(canvas, pile, x)
        x += step
    for row, sign in enumerate(picture.signs):
        _sign(canvas, sign, x + 48, _MIDDLE + 6 + 96 * row)


def _pile(canvas: Canvas, pile: Pile, middle: int) -> None:
    x, y, height = middle - _PILE_CARD // 2, _MIDDLE + 8, card_height(_PILE_CARD)
    if pile.top is None:
        canvas.plate(Rect(x, y, _PILE_CARD, height), _SHADE, 0.25)
    else:
        for depth in reversed(range(min(pile.size, 3))):
            canvas.draw(pile.top, x + 3 * depth, y + 3 * depth, _PILE_CARD)
    canvas.write(pile.caption, middle, y + height + 24, CAPTION, PAPER, "m")


def _sign(canvas: Canvas, sign: Group, middle: int, y: int) -> None:
    width = _ICON * len(sign.images) + 16
    canvas.plate(Rect(middle - width // 2, y, width, _ICON + 10), PAPER)
    for place, icon in enumerate(sign.images):
        canvas.draw(icon, middle - width // 2 + 12 + _ICON * place, y + 9, _ICON - 8)
    canvas.write(sign.caption, middle, y + _ICON + 20, CAPTION, PAPER, "m")


def _rules(canvas: Canvas, rules: list[Rule]) -> None:
    canvas.plate(_RULES, PAPER)
    left, top, room = _RULES.x + 18, _RULES.y + 38, _RULES.width - 36
    canvas.write("Rules", left, top - 15, 18, INK)
    height = _RULES.height - 48
    size, lines = _rule_lines(rules, room, height)
    step = min(height / max(len(lines), 1), size * 1.7)
    for row, (lead, words) in enumerate(lines):
        y, indent = top + step * (row + 0.5), text_width(f"{lead} ", size)
        canvas.write(lead, left, y, size, COLORS["purple"].main)
        canvas.write(shortened(words, size, room - indent), left + indent, y, size, INK)


def _rule_lines(rules: list[Rule], room: int, height: int) -> tuple[int, list[Rule]]:
    """The largest type with a line for each rule. In the smallest, rules are split or else cut."""
    for size in (15, 14, 13, 12):
        most = int(height / (size * 1.3))
        lines = [line for rule in rules for line in _split(rule, size, room)]
        if len(lines) == len(rules) <= most:
            break
    if len(lines) > most:
        lines = [Rule(shortened(lead, size, room / 2), words) for lead, words in rules]
    if len(lines) > most:
        lines[most - 1 :] = [Rule(f"and {len(lines) - most + 1} more", "")]
    return size, lines


def _split(rule: Rule, size: int, room: int) -> list[Rule]:
    if text_width(f"{rule.lead} {rule.words}", size) <= room:
        return [rule]
    return [Rule(shortened(rule.lead, size, room), ""), Rule("   ", rule.words)]
