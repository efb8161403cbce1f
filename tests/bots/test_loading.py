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
from cardenvs.bots.files import champion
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
    recorded = cardenvs.load_bot(name, game.name).identity["built_in"]
    assert cardenvs.load_bot(recorded, game.name).name == name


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


def test_a_search_budget_is_set_by_keyword_or_in_the_name():
    bots = [
        cardenvs.load_bot("search", "zoomout", budget=np.int64(50)),
        cardenvs.load_bot("search@50", "zoomout"),
        cardenvs.load_bot("Search-v0@50", "zoomout"),
    ]
    for bot in bots:
        assert (bot.name, bot.identity) == ("search@50", {"built_in": "search-v0", "budget": 50})
    plain = cardenvs.load_bot("search-v0", "zoomout")
    assert (plain.name, plain.identity["budget"]) == ("search", 1000)
    assert cardenvs.load_bot("search@50", "zoomout", mistakes=0.1).identity["budget"] == 50


@pytest.mark.parametrize("budget", [0, -5, 2.5, True, "", "many", 10**7, "9" * 5000], ids=type)
def test_a_wrong_budget_is_refused(budget):
    with refused("budget must be a whole number from 1"):
        cardenvs.load_bot("search", "zoomout", budget=budget)
    with refused("budget must be a whole number from 1"):
        cardenvs.load_bot(f"search@{budget}", "zoomout")


def test_a_budget_that_would_be_ignored_is_refused():
    for bot in ("expert", "champion", "bot.onnx", cardenvs.load_bot("search", "zoomout")):
        with refused("a budget goes with the name search"):
            cardenvs.load_bot(bot, "zoomout", budget=10)
    with refused("a budget goes with the name search", "expert@10"):
        cardenvs.load_bot("expert@10", "zoomout")
    with refused("give the budget once"):
        cardenvs.load_bot("search@10", "zoomout", budget=20)


def test_a_file_is_not_taken_for_a_name_with_a_budget(ship, tmp_path, monkeypatch):
    ship("zoomout", 0)
    (tmp_path / "zoomout-champion-v0.onnx").rename(tmp_path / "champion@100.onnx")
    monkeypatch.chdir(tmp_path)
    assert cardenvs.load_bot("champion@100.onnx", "zoomout").name == "champion@100.onnx"
