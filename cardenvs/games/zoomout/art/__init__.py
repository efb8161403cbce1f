"""ZOOMout in pictures: an `Art`. A folder of its own, so that redrawing recompiles nothing."""

from cardenvs.games.zoomout.art.faces import back, card, symbol

__all__ = ["back", "card", "symbol"]
