"""Animal Rummy at the browser table: a `Tabletop`."""

from cardenvs.games.animal_rummy.tabletop.box import BOX, deck
from cardenvs.games.animal_rummy.tabletop.gestures import suggestion
from cardenvs.games.animal_rummy.tabletop.hosting import RummyHost as host  # noqa: N813
from cardenvs.games.animal_rummy.tabletop.scenes import beats, mid_move, scene

__all__ = ["BOX", "beats", "deck", "host", "mid_move", "scene", "suggestion"]
