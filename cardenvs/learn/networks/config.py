"""Which of the package's networks a learner trains, so that a file can say how to rebuild it."""

import onnx
import pydantic
import torch

from cardenvs.bots.exported import ExportedBot
from cardenvs.core.game import Game, Options
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.learn.networks.actor_critic import ActorCritic, PlainNetwork
from cardenvs.learn.networks.groups import GroupNetwork
from cardenvs.learn.networks.hand import HandNetwork
from cardenvs.moved import LAYERS

_LARGE_WIDTH = 32


def default_network(game: Game, options: Options, width: int = 16) -> ActorCritic:
    if game.card_groups:
        return GroupNetwork(game, game.card_groups(options), options.players, width, 2 * width)
    return PlainNetwork(game, 8 * width)


class NetworkConfig(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    seats: int = pydantic.Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)  # how many it reads
    large: bool = False  # the champions' network, and not the default one

    def build(self, game: Game, options: Options) -> ActorCritic:
        options = options.model_copy(update={"players": self.seats})
        if not self.large:
            return default_network(game, options)
        if game.card_groups and (declared := game.card_groups(options)).hand:
            return HandNetwork(game, declared, declared.hand, _LARGE_WIDTH)
        return default_network(game, options, _LARGE_WIDTH)


def load_network(bot: ExportedBot, options: Options) -> tuple[NetworkConfig, ActorCritic] | None:
    """The network in a file that our learners wrote. Files have no value head, so that is new."""
    try:
        config = NetworkConfig.model_validate(bot.metadata.provenance.get("network"))
    except pydantic.ValidationError:
        return None
    network = config.build(bot.game, options)
    stored = {
        ".".join(LAYERS.get(part, part) for part in each.name.split(".")): each
        for each in onnx.load_from_string(bot.graph).graph.initializer
    }
    for name, weights in network.named_parameters():
        if name.startswith("value."):
            continue
        found = stored.get(f"network.{name}")
        if found is None or tuple(found.dims) != weights.shape:
            return None
        weights.detach().copy_(torch.tensor(onnx.numpy_helper.to_array(found)))
    return config, network
