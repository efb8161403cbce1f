"""A run's whole config, in the form that `--config` reads."""

from pathlib import Path
from typing import Any

import tomli_w

from cardenvs.core.files import replacing
from cardenvs.core.game import Game
from cardenvs.learn.runs.checkpoints import Checkpoint

FILE_NAME = "config.toml"


def save_config(folder: Path, saved: Checkpoint, game: Game, **flags: Any) -> None:
    kind, width = saved.network.shape(game, saved.options_in(game))
    config = {
        "learner": saved.learner,
        **saved.budget.model_dump(),
        "seed": saved.seed,
        "workers": saved.workers,
        **flags,
        **saved.ratings,
        "init": saved.init,
        **saved.options,
        "variants": saved.variants,
        "network": kind,
        "width": width,
        **saved.settings,
    }
    text = tomli_w.dumps(_without_none(config))
    with replacing(folder / FILE_NAME) as draft:
        draft.write_text(f"# cardenvs train {game.id} --config ...\n{text}", encoding="utf-8")


def _without_none(value: Any) -> Any:
    """TOML has none, and leaving a key out says the same."""
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return list(map(_without_none, value)) if isinstance(value, list | tuple) else value
