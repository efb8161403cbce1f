"""Which of the package's networks a learner trains, so that a file can say how to rebuild it."""

from typing import TYPE_CHECKING, Literal, Self, TypeAlias

import pydantic

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options, Whole
from cardenvs.core.lanes import LANES
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS
from cardenvs.engine.network import weights as sparse
from cardenvs.engine.network.forward import MAX_DEPTH

if TYPE_CHECKING:
    from cardenvs.learn.networks.actor_critic import ActorCritic

NetworkKind: TypeAlias = Literal["sparse", "groups", "hand", "combined", "plain"]
MAX_WIDTH = 4096

_WIDTHS = {"sparse": sparse.DEFAULT_WIDTH, "groups": 16, "hand": 16, "combined": 16, "plain": 128}


class NetworkConfig(pydantic.BaseModel):
    """Older files leave out the kind and the width, so what None stands for here never changes."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    seats: int = pydantic.Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)  # how many it reads
    large: bool = False  # the defaults of the two below are then those of `champion-v0`
    kind: NetworkKind | None = None
    width: Whole | None = pydantic.Field(default=None, ge=1, le=MAX_WIDTH)
    depth: Whole | None = pydantic.Field(
        default=None, ge=0, le=MAX_DEPTH, exclude_if=lambda depth: depth is None
    )

    @classmethod
    def of_weights(cls, weights: sparse.SparseWeights, seats: int) -> Self:
        return cls(seats=seats, kind="sparse", width=weights.width, depth=weights.depth)

    @property
    def sparse_depth(self) -> int | None:
        """With its default filled in. The other kinds have none."""
        return sparse.DEFAULT_DEPTH if self.kind == "sparse" and self.depth is None else self.depth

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
        offered.append("sparse")
        if kind not in offered:
            raise CardEnvsError(f"{game.id} has no {kind} network; give {' or '.join(offered)}")
        width = self.width or _WIDTHS[kind] * (2 if self.large else 1)
        if kind == "sparse" and (width % LANES or width > sparse.MAX_WIDTH):
            other = "groups" if game.card_groups else "plain"
            raise CardEnvsError(
                f"a sparse network's width is a multiple of {LANES} up to {sparse.MAX_WIDTH}, not "
                f"{width}; for any width, use --set network={other}"
            )
        if kind != "sparse" and self.depth is not None:
            raise CardEnvsError(f"only the sparse network has a depth, and this one is {kind}")
        return kind, width

    def build(self, game: Game, options: Options) -> "ActorCritic":
        """Only this needs torch."""
        from cardenvs.learn.networks.actor_critic import PlainNetwork
        from cardenvs.learn.networks.combined import CombinedNetwork
        from cardenvs.learn.networks.groups import GroupNetwork
        from cardenvs.learn.networks.hand import HandNetwork
        from cardenvs.learn.networks.sparse import SparseNetwork

        options = options.model_copy(update={"players": self.seats})
        kind, width = self.shape(game, options)
        if self.sparse_depth is not None:
            return SparseNetwork.untrained(game, width, self.sparse_depth)
        declared = game.card_groups(options) if game.card_groups else None
        network: ActorCritic
        if kind == "plain" or not declared:
            network = PlainNetwork(game, width)
        elif kind == "hand" and declared.hand:
            network = HandNetwork(game, declared, declared.hand, width)
        elif kind == "combined" and declared.combined:
            network = CombinedNetwork(game, declared.cards, declared.combined, width)
        else:
            network = GroupNetwork(game, declared, self.seats, width, 2 * width)
        network.config = self.explicit(game, options)
        network.made_for = options if network.config.is_wired_for_a_deck else None
        return network

    def explicit(
        self,
        game: Game,
        options: Options,
        kind: str | None = None,
        width: int | None = None,
        depth: int | None = None,
    ) -> "NetworkConfig":
        """With its defaults filled in. Asking for another kind, width or depth is refused."""
        own_kind, own_width = self.shape(game, options)
        own_depth = self.sparse_depth
        pairs = (kind, own_kind), (width, own_width), (depth, own_depth)
        if any(wanted not in (None, own) for wanted, own in pairs):
            deep = "" if own_depth is None else f" and depth {own_depth}"
            raise CardEnvsError(
                f"those weights are of a {own_kind} network of width {own_width}{deep}, "
                "which cannot be changed"
            )
        return NetworkConfig(seats=self.seats, kind=own_kind, width=own_width, depth=own_depth)
