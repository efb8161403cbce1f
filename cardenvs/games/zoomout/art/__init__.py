"""ZOOMout in pictures: an `Art`. A folder of its own, so that redrawing recompiles nothing."""

from cardenvs.games.zoomout.art.faces import back, card, symbol
from cardenvs.games.zoomout.art.table import picture

__all__ = ["back", "card", "picture", "symbol"]
