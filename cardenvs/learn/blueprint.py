"""Which of the package's networks a learner trains, so that a file can say how to rebuild it."""

import onnx
import pydantic
import torch

from cardenvs.bots.exported import ExportedBot
from cardenvs.core.game import Game, Options
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.games import animal_rummy
from cardenvs.learn.actor_critic import ActorCritic, default_network
from cardenvs.learn.hand_network import HandNetwork

_LARGE_WIDTH = 32


class Blueprint(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    seats: int = pydantic.Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)  # how many it reads
    large: bool = False  # the champions' network, and not the default one

    def build(self, game: Game, options: Options) -> ActorCritic:
        options = options.model_copy(update={"players": self.seats})
        if not self.large:
            return default_network(game, options)
        if game is animal_rummy.GAME:
            return HandNetwork(options)
        return default_network(game, options, _LARGE_WIDTH)


def reopened(bot: ExportedBot, options: Options) -> tuple[Blueprint, ActorCritic] | None:
    """The network in a file that our learners wrote. Files have no value head, so that is new."""
    try:
        blueprint = Blueprint.model_validate(bot.metadata.provenance.get("network"))
    except pydantic.ValidationError:
        return None
    network = blueprint.build(bot.game, options)
    stored = {each.name: each for each in onnx.load_from_string(bot.graph).graph.initializer}
    for name, weights in network.named_parameters():
        if name.startswith("value."):
            continue
        found = stored.get(f"network.{name}")
        if found is None or tuple(found.dims) != weights.shape:
            return None
        weights.detach().copy_(torch.tensor(onnx.numpy_helper.to_array(found)))
    return blueprint, network
