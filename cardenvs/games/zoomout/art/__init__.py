"""ZOOMout in pictures: an `Art`."""

from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.state import LEFT
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.art.faces import back, card, symbol
from cardenvs.games.zoomout.names import any_of
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.view import race_needs, table_view
from cardenvs.views.drawing.letters import word
from cardenvs.views.drawing.picture import Group, Rule, table_picture
from cardenvs.views.drawing.svg import INK, drawing, icon_document
from cardenvs.views.tabletop.scene import Scene, Token

__all__ = ["back", "card", "picture", "symbol"]


def picture(match: Match, viewer: int | None, names: list[str]) -> NDArray[np.uint8]:
    from cardenvs.views.drawing.painter import paint  # the cards do not need the `render` extra

    view, options = table_view(match, viewer, names), cast(Options, match.options)
    scene = view.scene
    signs = [_direction(scene), *_wanted(scene, options)] if view.in_play else []
    rules = [Rule(f"On {any_of(rule.triggers).plain}:", rule.text) for rule in scene.rules]
    return paint(table_picture(view, partial(card, options), back(), "Top card", signs, rules))


def _direction(scene: Scene) -> Group:
    arrow = drawing(__package__, "clockwise.svg")
    if scene.direction == LEFT:
        return Group("Play goes left", [icon_document(arrow)])
    mirrored = f'<g transform="matrix(-1 0 0 1 100 0)">{arrow}</g>'
    return Group("Play goes right", [icon_document(mirrored)])


def _wanted(scene: Scene, options: Options) -> list[Group]:
    if rank := race_needs(scene):
        caption = "Race needs this, or a Wild" if options.wild_in_race else "Race needs"
        return [Group(caption, [_icon(options, rank)])]
    icons = [_icon(options, token) for token in scene.wanted]
    return [Group("Match either" if len(icons) > 1 else "To match", icons)] if icons else []


def _icon(options: Options, token: Token) -> str:
    if token.symbol is not None:
        return symbol(options, token.symbol)
    return icon_document(word(token.text, 50, 48, 44 if token.text == "OO" else 58, INK))
