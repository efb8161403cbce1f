"""A sparse network as Python holds it: its weights, by name too, and its outputs for some rows."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.errors import CardEnvsError, quoted, whole_number
from cardenvs.core.features import ACTIONS_START, END, TAG, next_item
from cardenvs.core.fields import scratch
from cardenvs.core.game import Game
from cardenvs.core.lanes import LANES, Rows, aligned_copy, blank_rows
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.network.encoding import ACTION_SET, encode, pad_rows, read_mask
from cardenvs.engine.network.forward import (
    HEAD_BLOCKS,
    MAX_BLOCKS,
    MAX_DEPTH,
    PER_ACTION,
    UNITS,
    Network,
    forward,
)

DEFAULT_WIDTH, DEFAULT_DEPTH = 32, 1
MAX_WIDTH = MAX_BLOCKS * LANES

Arrays = Mapping[str, NDArray[np.float32]]

_EMBEDDING_SPREAD = 0.08
_QUERY_SPREAD = 0.05  # so that a new network's moves are nearly equally likely


class SparseWeights:
    """`rows` is what the kernels read. It is all zero at first."""

    def __init__(self, game: Game, width: int = DEFAULT_WIDTH, depth: int = DEFAULT_DEPTH) -> None:
        self.game = game
        self.width = whole_number("width", width, LANES, MAX_WIDTH)
        self.depth = whole_number("depth", depth, 0, MAX_DEPTH)
        if self.width % LANES:
            raise CardEnvsError(f"width must be a multiple of {LANES}, not {quoted(width)}")
        self.rows = blank_rows(sum(map(math.prod, self.shapes.values())) // LANES)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, rows=aligned_copy(state["rows"]))

    @property
    def network(self) -> Network:
        return Network(self.rows, self.width // LANES, self.depth)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """By the names of the torch twin's parameters, in the order of `rows`."""
        features, width = self.game.sparse_features, self.width
        layers = {"first": (width, features.pools * LANES)}
        layers |= {f"residual.{number}": (width, width) for number in range(self.depth)}
        layers["head"] = (HEAD_BLOCKS * LANES, width)
        shapes: dict[str, tuple[int, ...]] = {"embeddings.weight": (features.count, LANES)}
        for name, (outputs, inputs) in layers.items():
            shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
        return shapes | {"value.weight": (1, width)}

    def _views(self, rows: Rows) -> dict[str, Any]:
        """A matrix is seen as [block, output in that block, input]."""
        views, start = {}, 0
        for name, shape in self.shapes.items():
            part = rows[start : (start := start + math.prod(shape) // LANES)]
            is_matrix = len(shape) == 2 and name not in ("embeddings.weight", "value.weight")
            views[name] = part.reshape(-1, shape[1], LANES).swapaxes(1, 2) if is_matrix else part
        return views

    def named(self, rows: Rows = None) -> dict[str, NDArray[np.float32]]:
        """Copies of the weights, or of other rows that are laid out as they are."""
        views = self._views(self.rows if rows is None else rows)
        return {name: views[name].reshape(shape).copy() for name, shape in self.shapes.items()}

    def assign(self, arrays: Arrays, rows: Rows = None) -> None:
        """The inverse of `named`."""
        if {name: tuple(np.shape(each)) for name, each in arrays.items()} != self.shapes:
            raise CardEnvsError(
                f"those are not the weights of a sparse network for {self.game.id} of width "
                f"{self.width} and depth {self.depth}"
            )
        for name, view in self._views(self.rows if rows is None else rows).items():
            view[:] = np.asarray(arrays[name]).reshape(view.shape)

    def copy(self) -> Self:
        twin = type(self)(self.game, self.width, self.depth)
        twin.rows[:] = self.rows
        return twin

    def randomize(self, rng: np.random.Generator) -> Self:
        """For a start from scratch."""
        arrays: dict[str, Any] = {name: np.zeros(shape) for name, shape in self.shapes.items()}
        arrays["embeddings.weight"][1:] = rng.normal(
            0, _EMBEDDING_SPREAD, (self.game.sparse_features.count - 1, LANES)
        )
        for name, shape in self.shapes.items():
            if name.startswith(("first", "residual", "head")) and len(shape) == 2:
                arrays[name] = rng.normal(0, shape[1] ** -0.5, shape)
        arrays["head.weight"] *= np.repeat([0.5, _QUERY_SPREAD], LANES)[:, None]
        arrays["head.bias"][LANES:] = rng.normal(0, _QUERY_SPREAD, LANES)
        self.assign(arrays)
        return self

    def evaluate(
        self, observations: NDArray[np.int8], masks: NDArray[np.int8]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Logits, which are minus infinity outside the masks, and values. It checks nothing."""
        logits, values = np.full(masks.shape, -np.inf, np.float32), np.empty(len(masks), np.float32)
        compiled(self.game, _evaluate)(*self.network, observations, masks, logits, values)
        return logits, values


def padded_features(
    game: Game, observations: NDArray[np.int8], masks: NDArray[np.int8]
) -> NDArray[np.int32]:
    """[row, slot], with only the masks' actions described. It checks nothing."""
    padded = np.zeros((len(observations), game.sparse_features.padded_size), np.int32)
    compiled(game, pad_rows)(observations, masks, padded)
    return padded


def _evaluate(
    game: Game,
    weights: Rows,
    blocks: int,
    depth: int,
    observations: Any,
    masks: Any,
    logits: Any,
    values: Any,
) -> None:
    record, legal = scratch(game.sparse_features.record), scratch(ACTION_SET)
    network, units, found = Network(weights, blocks, depth), scratch(UNITS), scratch(PER_ACTION)
    for row in range(len(observations)):
        read_mask(masks[row], legal)
        encode(game, observations[row], legal, record)
        values[row] = forward(game, network, record, units, found)
        at, place = int(record[ACTIONS_START]), 0
        while at < record[END]:
            logits[row, record[at + TAG]] = found[place]
            at, place = next_item(record, at), place + 1
