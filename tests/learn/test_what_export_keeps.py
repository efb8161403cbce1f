"""A file keeps its model's options, a network of ours whole, and the file that it replaces."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import cardenvs
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.games import find_game
from cardenvs.learn.export.graph import BotGraph
from cardenvs.learn.export.trained_options import trained_under
from cardenvs.learn.libraries.sb3_policy import CardPolicy
from tests.refusals import refused

GAME = "animal_rummy"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sparse_model(env):
    """The quickest to export."""
    return MaskablePPO(CardPolicy, env, policy_kwargs={"kind": "sparse"}, n_steps=32, n_epochs=1)


def recorded(*names):
    metadata = ExportedBot(Path("bot.onnx"), game := find_game(GAME), game.options()).metadata
    return [tuple(options[name] for name in names) for options in metadata.trained_under]


@pytest.mark.filterwarnings("ignore:.*may play badly")
def test_the_models_env_supplies_the_options_and_others_are_refused():
    model = sparse_model(cardenvs.sb3_vec_env(GAME, 2, players=4, shaping=0.1))
    for given in ({}, {"players": 4}):
        cardenvs.export(model, "bot.onnx", GAME, **given)
        assert recorded("players", "shaping") == [(4, 0.1)]
    with refused("the model's env has players=4, not 2"):
        cardenvs.export(model, "bot.onnx", GAME, players=2)
    cardenvs.export(model, "bot.onnx", GAME, players="3-4")
    assert recorded("players", "shaping") == [(4, 0.1), (3, 0.1)]


def test_each_env_of_a_model_counts():
    envs = [lambda n=n: gymnasium.make("cardenvs/AnimalRummy-v0", players=n) for n in (3, 5)]
    found = trained_under(
        sparse_model(DummyVecEnv(envs)), game := find_game(GAME), [game.options()]
    )
    assert [options.players for options in found] == [3, 5]


@pytest.mark.filterwarnings("ignore:.*may play badly")
def test_a_saved_model_shows_its_table_by_its_last_observation(command):
    sparse_model(cardenvs.sb3_vec_env(GAME, 2, players=3)).learn(1).save("model.zip")
    assert command("export", "model.zip", "--game", GAME, "--out", "bot.onnx").exit_code == 0
    assert recorded("players") == [(3,)]


def test_export_takes_provenance_and_variants():
    network, variants = cardenvs.network(GAME, kind="sparse"), [{}, {"deck": (12, 4)}]
    cardenvs.export(network, "bot.onnx", GAME, variants=variants, provenance={"seed": 7})
    assert recorded("deck") == [([8, 6],), ([12, 4],)]
    assert cardenvs.load_bot("bot.onnx", GAME).metadata.provenance == {"seed": 7}
    for bad in ({"variants": {"players": 3}}, {"variants": [{"deck": 1}]}, {"provenance": "mine"}):
        with refused(next(iter(bad))[:7]):
            cardenvs.export(network, "other.onnx", GAME, **bad)


@pytest.mark.parametrize(
    ("kind", "in_sb3"),
    [
        ("plain", False),
        ("plain", True),
        *(pytest.param(k, True, marks=pytest.mark.slow) for k in ("groups", "hand", "combined")),
    ],
)
def test_a_network_of_ours_comes_back_whole(kind, in_sb3, positions):
    shape = {"kind": kind, "width": 4}
    model = network = cardenvs.network(GAME, **shape)
    if in_sb3:
        model = MaskablePPO(CardPolicy, cardenvs.sb3_vec_env(GAME, 2), policy_kwargs=shape)
        network = model.policy.network
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    cardenvs.export(model, "bot.onnx", GAME, provenance={"by": "me"})
    again = cardenvs.network(GAME, weights="bot.onnx")
    torch.testing.assert_close(again.state_dict(), network.state_dict(), rtol=0, atol=0)
    assert np.ptp(cardenvs.load_bot("bot.onnx", GAME).value(*positions(GAME))) > 0


@pytest.mark.parametrize("kind", ["plain", "groups", "hand", "combined"])
def test_a_value_head_that_training_passed_by_is_left_out(kind, positions):
    def has_value():
        graph = BotGraph(network, find_game(GAME), None, None, 0)
        return "value" in graph.unmasked({"observation": rows, "action_mask": masks})

    network = cardenvs.network(GAME, kind=kind, width=4)
    rows, masks = map(torch.tensor, positions(GAME))
    assert has_value()
    network(rows).square().sum().backward()
    torch.optim.SGD(network.parameters(), 0.1).step()
    assert not has_value()


def test_an_earlier_bot_is_kept_once_and_named(capsys):
    Path("bot.onnx").write_text("a week of training")
    network = cardenvs.network(GAME, kind="sparse")
    for _ in range(2):
        cardenvs.export(network, "bot.onnx", GAME)
    (copy,) = Path("runs").glob("*/*")
    assert copy.read_text() == "a week of training"
    assert str(copy) in capsys.readouterr().err


def test_a_checkpoint_of_arrays_needs_no_caution_and_no_trust(command, recwarn):
    cardenvs.train(GAME, "bot.onnx", steps=1, num_envs=32, eval_opponents=[])
    saved = "runs/bot-1/checkpoint.pt"
    Path("other.onnx").write_text("earlier")
    said = command("export", saved, "--game", GAME, "--out", "other.onnx").stderr
    assert "is kept as" in said
    said += command("train", GAME, "--init", saved, "--steps", 1, "--out", "child.onnx").stderr
    assert "Starting from" in said and "run code" not in said
    assert cardenvs.load_bot(saved, GAME).weights
    assert not [each for each in recwarn if "run code" in str(each.message)]


def test_a_checkpoint_that_torch_wrote_gets_both(command):
    old = Path(__file__).parents[1] / "stored" / "samples" / "checkpoint-v2-champion.pt"
    with refused("can run code", "trust=True"):
        cardenvs.load_bot(old, GAME)
    assert "can run code" in command("export", old, "--game", "zoomout", "--out", "a.onnx").stderr
    assert "can run code" in command("train", "zoomout", "--init", old, "--out", "a.onnx").stderr
