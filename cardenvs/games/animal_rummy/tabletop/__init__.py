"""Animal Rummy at the browser table: a `Tabletop`."""

from dataclasses import replace
from typing import cast

from cardenvs.core.bits import members
from cardenvs.games.animal_rummy.narration import witnessed
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.tabletop.box import BOX, deck
from cardenvs.games.animal_rummy.tabletop.hosting import RummyHost as host  # noqa: N813
from cardenvs.games.animal_rummy.tabletop.hosting import mid_move, suggestion
from cardenvs.games.animal_rummy.view import scene
from cardenvs.views.tabletop.scene import Beat, Transition, Viewpoint, deal

__all__ = ["BOX", "beats", "deck", "host", "mid_move", "scene", "suggestion"]


def beats(transition: Transition, viewpoint: Viewpoint) -> list[Beat]:
    options = cast(Options, transition.after.options)
    found = [seen.beat for seen in witnessed(options, transition.events, viewpoint.people)]
    if found and found[0].clears:  # events do not name the cards that are dealt
        hands = transition.after.states["hands"][0, : options.players]
        found[0] = replace(found[0], flights=deal([list(members(h)) for h in hands], viewpoint))
    return found
