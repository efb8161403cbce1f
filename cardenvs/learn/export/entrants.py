"""Exports the models among the arena's entrants once, before any process is started for them."""

from typing import Any

from cardenvs.bots.models import exported_if_model, opened_if_saved
from cardenvs.core.game import Game, Options


def with_models_exported(sources: Any, game: Game, options: Options) -> Any:
    """The same list, with each model, saved or not, replaced by its export."""
    if not isinstance(sources, list | tuple):
        return sources  # the arena refuses it
    return [exported_if_model(opened_if_saved(source), game, options) for source in sources]
