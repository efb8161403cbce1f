"""Animal Rummy in pictures: an `Art`. In its own folder, so that redrawing recompiles nothing."""

from cardenvs.games.animal_rummy.art.faces import back, card, symbol
from cardenvs.games.animal_rummy.art.table import picture

__all__ = ["back", "card", "picture", "symbol"]
