"""The trained network that a run starts from."""

import hashlib
import warnings
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.fit import check_options, warn_if_unfamiliar
from cardenvs.bots.loading import resolve_bot
from cardenvs.core.errors import printable
from cardenvs.core.extras import needs_extra
from cardenvs.core.files import as_path
from cardenvs.core.game import Game, Options
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.runs import archives, checkpoints
from cardenvs.learn.runs.reporting import Display

_SAFE_RATE = 3e-3


class Parent(NamedTuple):
    source: str
    network: NetworkConfig
    weights: dict[str, Any]
    shaping: float  # what its value head has learned to expect
    file: bytes
    steps: Any

    @property
    def identity(self) -> dict[str, Any]:
        """What the new bot's provenance says of it."""
        sha256 = hashlib.sha256(self.file).hexdigest()
        return {"name": Path(self.source).name, "sha256": sha256, "steps": self.steps}

    def inherited_by(self, config: TrainConfig) -> TrainConfig:
        wanted = config.network, config.width, config.depth
        own = self.network.explicit(config.game, config.options, *wanted)
        seats = max(each.players for each in config.option_sets)
        if seats > own.seats and own.kind == "groups":
            message = f"{self.source} reads {own.seats} seats, and will play at {seats}"
            warnings.warn(printable(message), stacklevel=1)
        if config.learning_rate and (rate := config.learning_rate[0]) > _SAFE_RATE:
            warnings.warn(f"a learning rate of {rate:g} can undo what the bot knows", stacklevel=1)
        return config.model_copy(update={"init": self.source}).with_defaults(
            network=own.kind,
            width=own.width,
            depth=own.depth,
            seats=own.seats,
            shaping=self.shaping,
        )


def load_parent(config: TrainConfig, display: Display) -> Parent:
    """It is checked against each table of the run, as an opponent would be."""
    game, source = config.game, config.init
    path = as_path(source) if isinstance(source, str | PathLike) else None
    if path and checkpoints.looks_like_checkpoint(path):
        display.say(f"Starting from {checkpoints.with_caution(path)}")
        saved = checkpoints.load_checkpoint(path)
        known, weights = saved.trained_under(game), _saved_weights(saved, game)
        for options in _tables(config):
            if saved.network.kind == "sparse":  # it fits every deck
                warn_if_unfamiliar(printable(str(path)), known, options)
            else:
                check_options(printable(str(path)), known, game, options)
        facts = known[0].shaping, path.read_bytes(), saved.steps
        return Parent(str(path), saved.network, weights, *facts)
    bot: Any = source
    for options in _tables(config):
        bot = resolve_bot(bot, game, options)
    network, weights = _bot_weights(bot, config.options)
    name = bot.identity.get("built_in", source if path else bot.name)
    facts = bot.shaping, bot.graph, bot.metadata.provenance.get("steps")
    return Parent(str(name), network, weights, *facts)


def _saved_weights(saved: checkpoints.Checkpoint, game: Game) -> dict[str, Any]:
    if saved.network.kind == "sparse":
        return checkpoints.saved_sparse_weights(saved, game).named()
    return _named(checkpoints.saved_network(saved, game))


def _bot_weights(bot: Any, options: Options) -> tuple[NetworkConfig, dict[str, Any]]:
    if isinstance(bot, ExportedBot) and (weights := bot.weights):
        return NetworkConfig.of_weights(weights, options.players), weights.named()
    with needs_extra("train"):
        from cardenvs.learn.networks.trained import trained_network

    network, module = trained_network(bot, options)
    return network, _named(module)


def _named(module: Any) -> dict[str, Any]:
    return dict(archives.with_arrays(module.state_dict()))


def _tables(config: TrainConfig) -> list[Options]:
    """A network that can take a variant's deck will learn it, so only the first deck must fit."""
    decks = config.game.deck_options
    variants = [{k: v for k, v in each.items() if k not in decks} for each in config.variants]
    return list(dict.fromkeys(config.options.varied(variants)))
