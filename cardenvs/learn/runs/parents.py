"""The trained network that a run starts from."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from torch import nn

from cardenvs.bots.loading import resolve_bot
from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.config import NetworkConfig, trained_network


class Parent(NamedTuple):
    config: NetworkConfig
    network: nn.Module
    identity: dict[str, Any]  # what the new bot's provenance says of it
    source: str  # as it was given
    shaping: float  # what its value head has learned to expect


def parent_bot(source: Any, game: Game, options: Options) -> Parent:
    bot: Any = resolve_bot(source, game, options)
    own = trained_network(bot, options)
    path = source if isinstance(source, str | PathLike) else bot.name
    shaping = bot.metadata.trained_under[0].get("shaping", 0.0)
    name, steps = bot.identity.get("built_in", path), bot.metadata.provenance.get("steps")
    return Parent(*own, identity(name, bot.graph, steps), str(name), shaping)


def identity(source: Any, file: bytes, steps: Any) -> dict[str, Any]:
    return {"name": Path(source).name, "sha256": hashlib.sha256(file).hexdigest(), "steps": steps}
