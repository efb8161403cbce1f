import copy
import json
import pickle
from importlib import resources
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import cardenvs
from cardenvs.bots import champion
from cardenvs.games import find_game
from tests.refusals import refused


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Empties the folder of shipped bots, and puts in champions that prefer the last action."""
    monkeypatch.setattr(champion.resources, "files", lambda package: tmp_path)

    def write(name, version):
        game = find_game(name)
        shapes = [["batch", size] for size in (game.observation.size, game.actions.size)]
        graph = helper.make_graph(
            [
                helper.make_node("Cast", ["action_mask"], ["legal"], to=TensorProto.FLOAT),
                helper.make_node("Mul", ["legal", "liking"], ["logits"]),
            ],
            f"champion-v{version}",
            [
                helper.make_tensor_value_info("observation", TensorProto.INT8, shapes[0]),
                helper.make_tensor_value_info("action_mask", TensorProto.INT8, shapes[1]),
            ],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, shapes[1])],
            [numpy_helper.from_array(np.arange(game.actions.size, dtype="f4"), "liking")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
        metadata = {
            "env": game.id,
            "layout": game.observation.hash,
            "trained_under": [{}],
            "deterministic": True,
            "cardenvs_version": "0.1.0",
        }
        helper.set_model_props(model, {"cardenvs": json.dumps(metadata)})
        onnx.save(model, tmp_path / f"{name}-champion-v{version}.onnx")

    return write


def test_the_policies_folder_is_installed_inside_the_package():
    folder = Path(str(resources.files("cardenvs.policies")))
    assert folder.name == "policies"


@pytest.mark.parametrize("name", ["random", "greedy", "expert", "easy", "medium"])
def test_the_name_that_a_report_records_loads_the_same_bot(game, name):
    identity = cardenvs.load_bot(name, game.name).identity
    assert cardenvs.load_bot(identity["built_in"], game.name).identity == identity


def test_a_version_that_does_not_exist_is_refused():
    with refused("no expert-v7", "it has expert-v0"):
        cardenvs.load_bot("expert-v7", "zoomout")


def test_a_champion_plays_from_its_file_and_says_which_it_is(ship, game):
    ship(game.name, 0)
    bot = cardenvs.load_bot("Champion", game.name)
    mask = np.zeros(game.actions.size)
    mask[[3, 9]] = 1
    for twin in (bot, copy.copy(bot), pickle.loads(pickle.dumps(bot))):
        assert twin.name == "champion"
        assert twin.identity == {
            "built_in": "champion-v0",
            "sha256": bot.sha256,
            "deterministic": True,
        }
        assert twin.act(np.zeros(game.observation.size), mask) == 9
    assert not cardenvs.load_bot("champion", game.name, deterministic=False).deterministic


def test_a_bare_name_is_the_newest_champion(ship):
    for version in (0, 2, 10):
        ship("zoomout", version)
    newest, first = (cardenvs.load_bot(name, "zoomout") for name in ("champion", "champion-v0"))
    assert newest.identity["built_in"] == "champion-v10"
    assert first.identity["built_in"] == "champion-v0"
    assert first.sha256 != newest.sha256


def test_a_missing_champion_is_refused(ship):
    ship("zoomout", 0)
    with refused("animal_rummy-v0 has no champion"):
        cardenvs.load_bot("champion", "animal_rummy")
    with refused("no champion-v1", "it has champion-v0"):
        cardenvs.load_bot("champion-v1", "zoomout")
