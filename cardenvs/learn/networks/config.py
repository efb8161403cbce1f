"""Which of the package's networks a learner trains, so that a file can say how to rebuild it."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import pydantic

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options, Whole
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS

if TYPE_CHECKING:
    from cardenvs.learn.networks.actor_critic import ActorCritic

NetworkKind: TypeAlias = Literal["groups", "hand", "combined", "plain"]
MAX_WIDTH = 4096

_WIDTHS = {"groups": 16, "hand": 16, "combined": 16, "plain": 128}


class NetworkConfig(pydantic.BaseModel):
    """Older files leave out the kind and the width, so what None stands for here never changes."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    seats: int = pydantic.Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)  # how many it reads
    large: bool = False  # the defaults of the two below are then those of `champion-v0`
    kind: NetworkKind | None = None
    width: Whole | None = pydantic.Field(default=None, ge=1, le=MAX_WIDTH)

    @property
    def is_wired_for_a_deck(self) -> bool:
        return self.kind in ("groups", "hand")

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

    def build(self, game: Game, options: Options) -> "ActorCritic":
        """Only this needs torch."""
        from cardenvs.learn.networks.actor_critic import PlainNetwork
        from cardenvs.learn.networks.combined import CombinedNetwork
        from cardenvs.learn.networks.groups import GroupNetwork
        from cardenvs.learn.networks.hand import HandNetwork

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

    def explicit(
        self, game: Game, options: Options, kind: str | None = None, width: int | None = None
    ) -> "NetworkConfig":
        """With its defaults filled in. Asking for another kind or width is refused."""
        own_kind, own_width = self.shape(game, options)
        if kind not in (None, own_kind) or width not in (None, own_width):
            raise CardEnvsError(
                f"those weights are of a {own_kind} network of width {own_width}, "
                "which cannot be changed"
            )
        return NetworkConfig(seats=self.seats, kind=own_kind, width=own_width)
