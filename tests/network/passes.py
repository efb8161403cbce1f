"""A forward and a backward pass of the kernels, as one entry point."""

import numpy as np

from cardenvs.core.fields import scratch
from cardenvs.core.lanes import blank_rows
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.network.backward import Tape, backward, transpose_layers
from cardenvs.engine.network.encoding import ACTION_SET, encode, read_mask
from cardenvs.engine.network.forward import UNITS, Network, forward


def _both_passes(game, network, gradient, transposed, rows, masks, slopes, outputs):
    """In `slopes` and `outputs`, the value is last, and the legal actions' logits are first."""
    record, legal = scratch(game.sparse_features.record), scratch(ACTION_SET)
    network, tape = Network(*network), Tape(gradient, transposed, scratch(UNITS))
    transpose_layers(game, network, transposed)
    for row in range(len(rows)):
        read_mask(masks[row], legal)
        encode(game, rows[row], legal, record)
        outputs[row, -1] = forward(game, network, record, tape.units, outputs[row])
        backward(game, network, tape, record, slopes[row], slopes[row, -1])


def random_slopes(masks):
    return np.random.default_rng(1).normal(size=(len(masks), masks.shape[1] + 1))


def both_passes(weights, rows, masks, prepare=compiled):
    """The outputs, and the gradient of their sum when weighted by `random_slopes`."""
    gradient, transposed = blank_rows(len(weights.rows)), blank_rows(len(weights.rows))
    slopes = random_slopes(masks)
    outputs = np.zeros_like(slopes)
    run = prepare(weights.game, _both_passes)
    run(tuple(weights.network), gradient, transposed, rows, masks, slopes, outputs)
    return outputs, gradient
