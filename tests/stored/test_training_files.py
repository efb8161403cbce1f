"""The config files, checkpoints and SB3 models of earlier releases keep their meaning."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

import cardenvs
from cardenvs.bots.files import champion
from cardenvs.games import find_game
from cardenvs.learn import config as train_config
from cardenvs.learn.learners import torch_learner
from cardenvs.learn.libraries.sb3_policy import CardPolicy
from cardenvs.learn.runs.checkpoints import load_checkpoint, saved_network
from cardenvs.learn.runs.config_file import layered
from tests.refusals import refused

GAME = "animal_rummy"
SAMPLES = Path(__file__).parent / "samples"
# The chances that each sample gave to the moves of one position, when it was written.
CHANCES = json.loads((SAMPLES / "training-facts.json").read_bytes())


@pytest.fixture(autouse=True)
def newer_defaults(monkeypatch):
    """As in a later release: another kind of network, and a champion of another shape."""
    shipped = champion._shipped(find_game(GAME))
    monkeypatch.setattr(train_config, "default_kind", lambda *_: "plain")
    monkeypatch.setattr(champion, "_shipped", lambda game: shipped | {99: shipped[0]})
    return shipped


def chances(network):
    match = cardenvs.match("animal_rummy-v0", seed=0)
    match.step(match.legal_actions()[0])
    logits = network(torch.tensor(match.observe(match.seat)[0])[None])[0]
    return logits[match.legal_actions()].softmax(0).tolist()


@pytest.mark.parametrize("name", ["sb3-release-2.zip", "sb3-release-2-champion.zip"])
def test_a_model_with_card_policy_gives_the_same_chances(name):
    model = MaskablePPO.load(SAMPLES / name, device="cpu")
    assert chances(model.policy.network) == pytest.approx(CHANCES[name], abs=1e-4)


def test_a_model_saved_today_outlives_its_champion(newer_defaults, tmp_path, monkeypatch):
    venv = cardenvs.sb3_vec_env(GAME, 2)
    model = MaskablePPO(CardPolicy, venv, policy_kwargs={"weights": "champion"}, n_steps=32)
    model.learn(64).save(tmp_path / "model")
    monkeypatch.setattr(champion, "_shipped", lambda game: {100: newer_defaults[1]})
    loaded = MaskablePPO.load(tmp_path / "model", venv)
    assert chances(loaded.policy.network) == chances(model.policy.network)
    assert chances(loaded.learn(64).policy.network) != chances(model.policy.network)


@pytest.mark.parametrize("shape", [{"kind": "combined"}, {"kind": "combined", "width": 32}])
def test_a_model_that_names_its_champions_shape_outlives_it(
    shape, newer_defaults, tmp_path, monkeypatch
):
    monkeypatch.setattr(champion, "_shipped", lambda game: {1: newer_defaults[1]})
    venv, arguments = cardenvs.sb3_vec_env(GAME, 2), {"weights": "champion"} | shape
    (model := MaskablePPO(CardPolicy, venv, policy_kwargs=arguments)).save(tmp_path / "model")
    cardenvs.export(cardenvs.network(GAME, kind="sparse"), newer := tmp_path / "v2.onnx", GAME)
    monkeypatch.setattr(champion, "_shipped", lambda game: {1: newer_defaults[1], 2: newer})
    loaded = MaskablePPO.load(tmp_path / "model", venv)
    assert chances(loaded.policy.network) == chances(model.policy.network)


def test_a_checkpoint_keeps_its_network_and_its_champion():
    saved, game = load_checkpoint(SAMPLES / "checkpoint-v2-champion.pt"), find_game(GAME)
    expected = CHANCES["checkpoint-v2-champion.pt"]
    assert chances(saved_network(saved, game)) == pytest.approx(expected, abs=1e-5)
    config = saved.config_in(game)
    assert (config.network, config.shaping) == ("groups", 0.15)
    assert (config.opponents, config.eval_opponents) == ({"champion-v1": 1}, ("champion-v1",))


ALL_SIZES = [{"players": size} for size in range(2, 7)]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("", {"network": "groups"}),
        ('init = "champion"', {"init": "champion-v1"}),
        (
            'learner = "selfplay"',
            {"learner": "selfplay", "network": "groups", "variants": ALL_SIZES},
        ),
        (
            'network = "hand"\nopponents = "Champion:2, master@8,champion-v0,champion.onnx"',
            {
                "network": "hand",
                "opponents": "Champion-v1:2, master-v1@8,champion-v0,champion.onnx",
            },
        ),
        (
            'init = "a.onnx"\neval_opponents = ["master@8+bot.onnx", "master+champion"]',
            {"init": "a.onnx", "eval_opponents": ["master-v1@8+bot.onnx", "master-v1+champion-v1"]},
        ),
        (
            'version = 2\nlearner = "selfplay"\nteacher = "master"',
            {"learner": "selfplay", "teacher": "master"},
        ),
    ],
)
def test_a_config_without_a_version_means_what_it_did_in_release_2(text, meaning, tmp_path):
    (file := tmp_path / "config.toml").write_text(text)
    assert layered(find_game(GAME), None, file, {}) == meaning


@pytest.mark.parametrize("opponents", ["champion", "Champion:1", ("champion",), {"champion": 1}])
def test_the_first_command_resumes_against_its_own_champion(opponents, tmp_path, monkeypatch):
    def resume(**keywords):
        cardenvs.train(GAME, tmp_path / "bot.onnx", resume=True, eval_opponents=[], **keywords)

    monkeypatch.setattr(torch_learner, "export_model", lambda *_, **__: None)  # it is slow
    (folder := tmp_path / "runs" / "bot-1").mkdir(parents=True)
    shutil.copy(SAMPLES / "checkpoint-v2-champion.pt", folder / "checkpoint.pt")
    resume(opponents=opponents, steps=400)
    assert load_checkpoint(folder / "checkpoint.pt").config["opponents"] == {"champion-v1": 1}
    with refused("the checkpoint trained with opponents"):
        resume(opponents="champion-v99", steps=800)


@pytest.mark.slow
def test_a_config_repeats_its_run(tmp_path):
    cardenvs.train(GAME, tmp_path / "bot.onnx", config=SAMPLES / "config-v1.toml")
    network = cardenvs.network(GAME, weights=tmp_path / "bot.onnx")
    assert chances(network) == pytest.approx(CHANCES["checkpoint-v2-champion.pt"], abs=1e-3)


@pytest.mark.slow
def test_a_checkpoint_resumes_against_the_champion(tmp_path):
    (folder := tmp_path / "runs" / "bot-1").mkdir(parents=True)
    shutil.copy(SAMPLES / "checkpoint-v2-champion.pt", folder / "checkpoint.pt")
    assert cardenvs.train(GAME, tmp_path / "bot.onnx", resume=True, steps=400).steps == 400
    written = tomllib.loads((folder / "config.toml").read_text())
    assert (written["network"], written["opponents"]) == ("groups", {"champion-v1": 1})
