"""The network in a bot file, to train further or to use in a loop of one's own."""

from typing import Any

import onnx
import pydantic
import torch

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import bot_name
from cardenvs.core.errors import CardEnvsError, explained
from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.actor_critic import ActorCritic
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.sparse import SparseNetwork
from cardenvs.learn.networks.stored_names import current_name


def load_network(bot: ExportedBot, options: Options) -> tuple[NetworkConfig, ActorCritic] | None:
    """The network of ours in a file. If it has no value head, that is new."""
    if bot.weights:
        seats = max(each.players for each in bot.trained_under)
        return NetworkConfig.of_weights(bot.weights, seats), SparseNetwork(bot.weights)
    try:
        config = NetworkConfig.model_validate(bot.metadata.provenance.get("network"))
    except pydantic.ValidationError:
        return None
    network = config.build(bot.game, options)
    stored = {
        current_name(each.name.removeprefix("network.policy.")): each  # where SB3 had it
        for each in onnx.load_from_string(bot.graph).graph.initializer
    }
    for name, weights in network.named_parameters():
        found = stored.get(f"network.{name}")
        if found is None and name.startswith("value."):
            continue
        if found is None or tuple(found.dims) != weights.shape:
            return None
        weights.detach().copy_(torch.tensor(onnx.numpy_helper.to_array(found)))
    return config, network


def trained_network(bot: Any, options: Options) -> tuple[NetworkConfig, ActorCritic]:
    if isinstance(bot, ExportedBot) and (own := load_network(bot, options)):
        return own
    raise CardEnvsError(
        f"{bot_name(bot)} is not one of cardenvs' own networks, so its weights cannot be "
        "used. To learn its moves, train with it as the teacher and an imitation_fraction of 0.25"
    )


def chosen_network(
    game: Game, options: Options, kind: Any, width: Any, weights: Any, depth: Any = None
) -> tuple[NetworkConfig, ActorCritic]:
    with explained("network"):
        wanted = NetworkConfig(seats=options.players, kind=kind, width=width, depth=depth)
    if weights is None:
        return wanted.explicit(game, options), wanted.build(game, options)
    config, network = trained_network(resolve_bot(weights, game, options), options)
    return config.explicit(game, options, wanted.kind, wanted.width, wanted.depth), network
