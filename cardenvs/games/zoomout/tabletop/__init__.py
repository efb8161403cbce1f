"""ZOOMout at the browser table: a `Tabletop`."""

from cardenvs.engine.match import Match
from cardenvs.games.zoomout.names import table_stunts
from cardenvs.games.zoomout.tabletop.animation import beats
from cardenvs.games.zoomout.tabletop.box import BOX, deck
from cardenvs.games.zoomout.tabletop.gestures import suggestion
from cardenvs.games.zoomout.tabletop.hosting import ZoomHost as host  # noqa: N813
from cardenvs.games.zoomout.tabletop.windows import mid_move
from cardenvs.games.zoomout.view import scene_with
from cardenvs.views.tabletop.scene import Scene, Viewpoint

__all__ = ["BOX", "beats", "deck", "host", "mid_move", "scene", "suggestion"]


def scene(match: Match, viewpoint: Viewpoint) -> Scene:
    return scene_with(table_stunts(match, viewpoint), match, viewpoint)
