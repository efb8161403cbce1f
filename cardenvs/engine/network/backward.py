"""The network's gradient: the forward pass, from its end to its start."""

from typing import Any, NamedTuple

import numpy as np

from cardenvs.core.bits import members
from cardenvs.core.features import (
    ACTIONS_START,
    COUNT,
    END,
    FIRST_ITEM,
    NUMBERS,
    POOL_COUNTS,
    TAG,
    Record,
    next_item,
)
from cardenvs.core.fields import Scratch, scratch
from cardenvs.core.game import Game
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.lanes import LANES, Lanes, Rows, gate, load, nonzero, splat, splat_lane, store
from cardenvs.engine.network.forward import (
    CONTEXT,
    HEAD_BLOCKS,
    ITEMS,
    LAYERS,
    POOLS,
    QUERY,
    Network,
    layer_size,
    times_matrix,
)

_SLOPES = Scratch(np.float32, (ITEMS, LANES))  # of the loss, by the units in the same rows


class Tape(NamedTuple):
    """What one thread works out gradients with."""

    gradient: Rows  # laid out as the weights
    transposed: Rows  # the layers alone, each with its matrix transposed
    units: Rows  # of the last forward pass


@kernel
def transpose_layers(game: Game, network: Network, transposed: Rows) -> None:
    """Call it whenever the weights have changed."""
    weights, blocks, depth = network
    first, layer = game.sparse_features.count, 0
    for number in range(depth + 2):
        inputs = blocks if number else game.sparse_features.pools
        outputs = HEAD_BLOCKS if number > depth else blocks
        for source in range(inputs * LANES):
            for target in range(outputs * LANES):
                row = first + layer + target // LANES * inputs * LANES + source
                flipped = layer + source // LANES * outputs * LANES + target
                transposed[flipped, source % LANES] = weights[row, target % LANES]
        layer += layer_size(inputs, outputs)


@kernel
def backward(
    game: Game, network: Network, tape: Tape, record: Record, by_logit: Any, by_value: float
) -> None:
    """After a forward pass, add the gradient of a loss that has these slopes."""
    weights, blocks, depth = network
    features, units, slopes = game.sparse_features, tape.units, scratch(_SLOPES)
    first, tokens = features.count, 0
    for pool in range(features.pools):
        tokens += int(record[POOL_COUNTS + pool])
    _through_actions(tape, record, ITEMS + tokens, by_logit, slopes)

    layer = layer_size(features.pools, blocks) + depth * layer_size(blocks, blocks)
    source, value = LAYERS + depth * blocks, first + layer + layer_size(blocks, HEAD_BLOCKS)
    for block in range(blocks):
        _add(tape.gradient, value + block, load(units, source + block) * splat(by_value))
        store(slopes, source + block, load(weights, value + block) * splat(by_value))
    _through_layer(tape, first, layer, source, blocks, CONTEXT, HEAD_BLOCKS, slopes)
    for _ in range(depth):
        layer, source = layer - layer_size(blocks, blocks), source - blocks
        for block in range(blocks):  # the residual path
            store(slopes, source + block, load(slopes, source + blocks + block))
        _through_layer(tape, first, layer, source, blocks, source + blocks, blocks, slopes)
    for pool in range(features.pools):
        store(slopes, POOLS + pool, splat(0))
    _through_layer(tape, first, 0, POOLS, features.pools, LAYERS, blocks, slopes)

    at, item = FIRST_ITEM, ITEMS
    while at < record[ACTIONS_START]:
        pool = int(record[at + TAG])
        slope = load(slopes, POOLS + pool) * splat(features.pool_scales[pool])
        _through_embedding(tape.gradient, record, at, gate(slope, load(units, item)))
        at, item = next_item(record, at), item + 1


@inline_kernel
def _through_actions(tape: Tape, record: Record, item: int, by_logit: Any, slopes: Rows) -> None:
    query, by_query, by_context = load(tape.units, QUERY), splat(0), splat(0)
    at, place = int(record[ACTIONS_START]), 0
    while at < record[END]:
        summed, slope = load(tape.units, item + place), splat(by_logit[place])
        by_sum = gate(query * slope, summed)
        by_query += gate(summed, summed) * slope
        by_context += by_sum
        _through_embedding(tape.gradient, record, at, by_sum)
        at, place = next_item(record, at), place + 1
    store(slopes, CONTEXT, by_context)
    store(slopes, QUERY, by_query)


@kernel
def _through_layer(
    tape: Tape,
    first: int,
    layer: int,
    source: int,
    inputs: int,
    target: int,
    outputs: int,
    slopes: Rows,
) -> None:
    """From the slopes of a layer's outputs: its gradient, and the slopes before its inputs' ReLU.

    Those are added to what the inputs' rows of `slopes` already have.
    """
    gradient, transposed, units = tape
    for block in range(outputs):
        slope, matrix = load(slopes, target + block), first + layer + block * inputs * LANES
        _add(gradient, first + layer + outputs * inputs * LANES + block, slope)
        for each in range(inputs):
            for lane in members(nonzero(load(units, source + each))):
                change = splat_lane(units, source + each, lane) * slope
                _add(gradient, matrix + each * LANES + lane, change)
    for each in range(inputs):
        slope = times_matrix(transposed, layer + each * outputs * LANES, slopes, target, outputs)
        slope += load(slopes, source + each)
        store(slopes, source + each, gate(slope, load(units, source + each)))


@inline_kernel
def _through_embedding(gradient: Rows, record: Record, at: int, slope: Lanes) -> None:
    for place in range(record[at + COUNT]):
        _add(gradient, record[np.uint64(at + NUMBERS + place)], slope)


@inline_kernel
def _add(rows: Rows, row: int, change: Lanes) -> None:
    store(rows, row, load(rows, row) + change)
