"""Animal Rummy at the browser table: a `Tabletop`."""

from dataclasses import replace
from functools import lru_cache
from typing import cast

from cardenvs.core.bits import members
from cardenvs.core.game import Event
from cardenvs.games.animal_rummy.narration import witnessed
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.tabletop.box import BOX, deck
from cardenvs.games.animal_rummy.tabletop.hosting import RummyHost as host  # noqa: N813
from cardenvs.games.animal_rummy.tabletop.hosting import mid_move, suggestion
from cardenvs.games.animal_rummy.view import scene
from cardenvs.views.tabletop.scene import BEATS_KEPT, Beat, Transition, Viewpoint, deal
from cardenvs.views.wording import People

__all__ = ["BOX", "beats", "deck", "host", "mid_move", "scene", "suggestion"]


def beats(transition: Transition, viewpoint: Viewpoint) -> list[Beat]:
    options = cast(Options, transition.after.options)
    found = list(_told(options, tuple(transition.events), tuple(viewpoint.names), viewpoint.viewer))
    if found and found[0].clears:  # events do not name the cards that are dealt
        hands = transition.after.states["hands"][0, : options.players]
        found[0] = replace(found[0], flights=deal([list(members(h)) for h in hands], viewpoint))
    return found


@lru_cache(BEATS_KEPT)
def _told(
    options: Options, events: tuple[Event, ...], names: tuple[str, ...], viewer: int | None
) -> tuple[Beat, ...]:
    return tuple(seen.beat for seen in witnessed(options, [*events], People([*names], viewer)))
