"""ZOOMout at the browser table: a `Tabletop`."""

from cardenvs.games.zoomout.tabletop.box import BOX, deck
from cardenvs.games.zoomout.tabletop.gestures import suggestion
from cardenvs.games.zoomout.tabletop.hosting import ZoomHost as host  # noqa: N813
from cardenvs.games.zoomout.tabletop.position import mid_move, scene
from cardenvs.games.zoomout.tabletop.story import beats

__all__ = ["BOX", "beats", "deck", "host", "mid_move", "scene", "suggestion"]
