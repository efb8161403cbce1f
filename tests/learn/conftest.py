import json

import numpy as np
import onnx
import pytest
import torch
from click.testing import CliRunner
from onnx import TensorProto, helper, numpy_helper

import cardenvs
from cardenvs.cli import main
from cardenvs.games import find_game


@pytest.fixture(autouse=True, scope="session")
def one_torch_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def command():
    """Runs `cardenvs` in this process. An error that would be a traceback fails the test."""

    def run(*words):
        try:
            return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        finally:
            torch.set_flush_denormal(False)

    return run


@pytest.fixture(scope="session")
def positions():
    """Observations and masks from random games."""

    def collect(game="zoomout", **options):
        games = cardenvs.batch(game, 100, seed=5, skip_forced=True, **options)
        step = games.reset()
        for _ in range(12):
            step = games.step(games.random_actions())
        return step.observation.copy(), step.action_mask.copy()

    return collect


@pytest.fixture
def bot_file(tmp_path):
    """Writes a linear bot straight from the documented format, without the exporter."""

    def write(game="zoomout", scale=0.1, batch="batch", metadata=None, **changes):
        found = find_game(game)
        inputs, actions = found.observation.size, found.actions.size
        weights = (np.random.default_rng(0).normal(size=(inputs, actions)) * scale).astype("f4")
        graph = helper.make_graph(
            [
                helper.make_node("Cast", ["observation"], ["x"], to=TensorProto.FLOAT),
                helper.make_node("MatMul", ["x", "weights"], ["logits"]),
            ],
            "bot",
            [
                helper.make_tensor_value_info("observation", TensorProto.INT8, [batch, inputs]),
                helper.make_tensor_value_info("action_mask", TensorProto.INT8, [batch, actions]),
            ],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [batch, actions])],
            [numpy_helper.from_array(weights, "weights")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
        fields = {
            "format": "cardenvs-bot",
            "version": 1,
            "env": found.id,
            "layout": found.observation.hash,
            "trained_under": [{}],
            "deterministic": False,
            "cardenvs_version": "0.1.0",
        }
        properties = {"cardenvs": json.dumps(fields | changes)} if metadata is None else metadata
        helper.set_model_props(model, properties)
        onnx.save(model, tmp_path / "bot.onnx")
        return tmp_path / "bot.onnx"

    return write
