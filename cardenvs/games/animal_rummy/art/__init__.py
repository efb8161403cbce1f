"""Animal Rummy in pictures: an `Art`. In its own folder, so that redrawing recompiles nothing."""

from cardenvs.games.animal_rummy.art.faces import back, card, symbol

__all__ = ["back", "card", "symbol"]
