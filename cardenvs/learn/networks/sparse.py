"""The sparse network's torch twin. It has the weights and the outputs of the engine's kernels."""

from typing import Self, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cardenvs.bots.protocol import checked_rows
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.lanes import LANES
from cardenvs.engine.network.forward import HEAD_BLOCKS
from cardenvs.engine.network.weights import SparseWeights, padded_features
from cardenvs.learn.networks.actor_critic import ActorCritic


class SparseNetwork(ActorCritic):
    """Its features are whole numbers, which the game's kernels work out on the CPU."""

    def __init__(self, weights: SparseWeights) -> None:
        super().__init__()
        self.game, self.width, self.depth = weights.game, weights.width, weights.depth
        features, width = self.game.sparse_features, self.width
        self.embeddings = nn.Embedding(features.count, LANES, padding_idx=0)
        self.first = nn.Linear(features.pools * LANES, width)
        self.residual = nn.ModuleList(nn.Linear(width, width) for _ in range(self.depth))
        self.head = nn.Linear(width, HEAD_BLOCKS * LANES)
        self.value = nn.Linear(width, 1, bias=False)
        self.load_state_dict({name: torch.tensor(each) for name, each in weights.named().items()})
        self._parts = [(part.most, part.size) for part in features.layout.parts]
        self._pool_scales: list[float] = features.pool_scales.tolist()

    @classmethod
    def untrained(cls, game: Game, width: int, depth: int) -> Self:
        """Torch's seed decides the weights, as it does any module's."""
        rng = np.random.default_rng(int(torch.randint(2**62, (), device="cpu")))
        return cls(SparseWeights(game, width, depth).randomize(rng))

    def engine_weights(self) -> SparseWeights:
        """A copy for the kernels."""
        weights = SparseWeights(self.game, self.width, self.depth)
        weights.assign({k: v.float().numpy(force=True) for k, v in self.state_dict().items()})
        weights.rows[0] = 0  # this module never reads it, whatever its user has put there
        return weights

    def features(self, observation: Tensor) -> Tensor:
        return self.legal_features(observation, None)

    def legal_features(self, observation: Tensor, legal: Tensor | None) -> Tensor:
        if torch.compiler.is_compiling():  # as a decorator, it would import the compiler
            uncompiled = torch.compiler.disable(self._described)  # type: ignore[no-untyped-call]
            return cast(Tensor, uncompiled(observation, legal))
        return self._described(observation, legal)

    def _described(self, observation: Tensor, legal: Tensor | None) -> Tensor:
        if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            raise CardEnvsError("a sparse network cannot be traced: kernels work out its features")
        given = observation.float() if observation.is_floating_point() else observation
        masks = np.ones((len(given), self.game.actions.size), np.int8)
        try:
            rows, masks, _ = checked_rows(self.game, given.numpy(force=True), masks)
        except CardEnvsError:
            raise CardEnvsError(
                f"a sparse network takes a batch of observations of {self.game.id} as the games "
                f"give them, with {self.game.observation.size} whole numbers each, neither scaled "
                f"nor normalized; this {list(given.shape)} is not one"
            ) from None
        if legal is not None:
            masks[:] = legal.bool().numpy(force=True)
        return torch.from_numpy(padded_features(self.game, rows, masks)).to(
            self.value.weight.device
        )

    def evaluate(self, features: Tensor) -> tuple[Tensor, Tensor]:
        slots = features.split([most * size for most, size in self._parts], dim=1)  # type: ignore[no-untyped-call]
        *tokens, actions = (
            each.unflatten(1, part) for each, part in zip(slots, self._parts, strict=True)
        )
        # Under torch.compile, torch 2.8 fails on a strict zip here.
        pools = [self._pooled(tokens[n]) * scale for n, scale in enumerate(self._pool_scales)]
        hidden = self.first(torch.cat(pools, dim=1)).relu()
        for layer in self.residual:
            hidden = (hidden + layer(hidden)).relu()
        context, query = self.head(hidden).chunk(HEAD_BLOCKS, dim=1)

        row, action, summed = self._embedded(actions)
        scores = (summed + context.index_select(0, row)).relu() * query.index_select(0, row)
        # That of an action without features, which is also what those that were left out get.
        logits = (context.relu() * query).sum(dim=1, keepdim=True).expand(actions.shape[:2])
        logits = logits.index_put((row, action), scores.sum(dim=1).to(logits.dtype))
        return logits, self.value(hidden).squeeze(1)

    def _pooled(self, tokens: Tensor) -> Tensor:
        row, _, summed = self._embedded(tokens)
        return summed.new_zeros(len(tokens), LANES).index_add(0, row, summed.relu())

    def _embedded(self, items: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each item that has features: its row, its place there, and their weights' sum."""
        row, place = items.amax(dim=2).nonzero(as_tuple=True)
        numbers = items[row, place].long()
        counts = numbers.count_nonzero(dim=1)
        summed = functional.embedding_bag(
            numbers[numbers != 0], self.embeddings.weight, counts.cumsum(0) - counts, mode="sum"
        )
        return row, place, summed
