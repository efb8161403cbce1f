"""The config files, checkpoints and SB3 models of earlier releases keep their meaning."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

import cardenvs

GAME = "animal_rummy"
SAMPLES = Path(__file__).parent / "samples"
# The chances that each sample gave to the moves of one position, when it was written.
CHANCES = json.loads((SAMPLES / "training-facts.json").read_bytes())


def chances(network):
    match = cardenvs.match("animal_rummy-v0", seed=0)
    match.step(match.legal_actions()[0])
    logits = network(torch.tensor(match.observe(match.seat)[0])[None])[0]
    return logits[match.legal_actions()].softmax(0).tolist()


@pytest.mark.parametrize("name", ["sb3-release-2.zip", "sb3-release-2-champion.zip"])
def test_a_model_with_card_policy_gives_the_same_chances(name):
    model = MaskablePPO.load(SAMPLES / name, device="cpu")
    assert chances(model.policy.network) == pytest.approx(CHANCES[name], abs=1e-4)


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
    assert tomllib.loads((folder / "config.toml").read_text())["opponents"] == {"champion": 1}
