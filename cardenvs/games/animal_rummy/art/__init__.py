"""Animal Rummy in pictures: an `Art`."""

from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy.art.faces import back, card, symbol
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.view import table_view
from cardenvs.views.drawing.picture import Rule, table_picture

__all__ = ["back", "card", "picture", "symbol"]

_RULES = [
    Rule("Take", "a card from either pile."),
    Rule("Lay", "sets, or add to your own, if you like."),
    Rule("Discard", "one card."),
    Rule("A set", f"is {SET_SIZE} or more cards of one animal, or of one color."),
    Rule("To win,", "be the first with no cards."),
]


def picture(match: Match, viewer: int | None, names: list[str]) -> NDArray[np.uint8]:
    from cardenvs.views.drawing.painter import paint  # the cards do not need the `render` extra

    view, options = table_view(match, viewer, names), cast(Options, match.options)
    caption = "Just taken" if view.scene.top is None else "Top discard"
    return paint(table_picture(view, partial(card, options), back(), caption, [], _RULES))
