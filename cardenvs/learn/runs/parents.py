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
    return described(*own, bot.identity.get("built_in", path), bot.graph, bot.metadata.provenance)


def described(
    config: NetworkConfig, network: nn.Module, source: Any, file: bytes, provenance: dict[str, Any]
) -> Parent:
    digest = hashlib.sha256(file).hexdigest()
    identity = {"name": Path(source).name, "sha256": digest, "steps": provenance.get("steps")}
    return Parent(
        config, network, identity, str(source), provenance.get("settings", {}).get("shaping", 0.0)
    )
