"""Which of the package's networks a learner trains, so that a file can say how to rebuild it."""

from typing import Any

import onnx
import pydantic
import torch

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import bot_name
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.learn.networks.actor_critic import ActorCritic, PlainNetwork
from cardenvs.learn.networks.combined import CombinedNetwork
from cardenvs.learn.networks.groups import GroupNetwork
from cardenvs.learn.networks.hand import HandNetwork
from cardenvs.learn.networks.stored_names import current_name
from cardenvs.learn.settings import MAX_WIDTH, NetworkKind, NetworkSettings, changed

_WIDTHS = {"groups": 16, "hand": 16, "combined": 16, "plain": 128}


def default_network(game: Game, options: Options, width: int = 16) -> ActorCritic:
    width *= 1 if game.card_groups else 8
    return NetworkConfig(seats=options.players, width=width).build(game, options)


class NetworkConfig(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    seats: int = pydantic.Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)  # how many it reads
    large: bool = False  # the defaults of the two below are then those of `champion-v0`
    kind: NetworkKind | None = None
    width: int | None = pydantic.Field(default=None, ge=1, le=MAX_WIDTH)

    def shape(self, game: Game, options: Options) -> tuple[NetworkKind, int]:
        """The kind and the width, with their defaults filled in."""
        offered: list[NetworkKind] = ["plain"]
        if game.card_groups:
            offered += ["groups", "hand"] if game.card_groups(options).hand else ["groups"]
        kind = self.kind or (offered if self.large else offered[:2])[-1]
        if game.card_groups and game.card_groups(options).combined:
            offered.append("combined")
        if kind not in offered:
            raise CardEnvsError(f"{game.id} has no {kind} network; give {' or '.join(offered)}")
        return kind, self.width or _WIDTHS[kind] * (2 if self.large else 1)

    def build(self, game: Game, options: Options) -> ActorCritic:
        options = options.model_copy(update={"players": self.seats})
        kind, width = self.shape(game, options)
        if kind == "plain" or not game.card_groups:
            return PlainNetwork(game, width)
        declared = game.card_groups(options)
        network: ActorCritic
        if kind == "hand" and declared.hand:
            network = HandNetwork(game, declared, declared.hand, width)
        elif kind == "combined" and declared.combined:
            return CombinedNetwork(game, declared.cards, declared.combined, width)
        else:
            network = GroupNetwork(game, declared, self.seats, width, 2 * width)
        network.made_for = options
        return network

    def require(self, wanted: NetworkSettings, game: Game, options: Options) -> None:
        """Trained weights fix the network, so another one cannot be asked for."""
        kind, width = self.shape(game, options)
        if wanted.network not in (None, kind) or wanted.width not in (None, width):
            raise CardEnvsError(
                f"those weights are of a {kind} network of width {width}, which cannot be changed"
            )


def load_network(bot: ExportedBot, options: Options) -> tuple[NetworkConfig, ActorCritic] | None:
    """The network in a file that our learners wrote. If it has no value head, that is new."""
    try:
        config = NetworkConfig.model_validate(bot.metadata.provenance.get("network"))
    except pydantic.ValidationError:
        return None
    network = config.build(bot.game, options)
    stored = {
        current_name(each.name): each for each in onnx.load_from_string(bot.graph).graph.initializer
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
        f"{bot_name(bot)} is not a network that `cardenvs train` wrote, so its weights cannot be "
        "used. To learn its moves, train with it as the teacher and an imitation_fraction of 0.25"
    )


def chosen_network(
    game: Game, options: Options, kind: Any, width: Any, weights: Any
) -> ActorCritic:
    wanted = changed(NetworkSettings(), {"network": kind, "width": width})
    if weights is None:
        config = NetworkConfig(seats=options.players, kind=wanted.network, width=wanted.width)
        return config.build(game, options)
    config, network = trained_network(resolve_bot(weights, game, options), options)
    config.require(wanted, game, options)
    return network
