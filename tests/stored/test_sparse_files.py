"""A sparse network's features never change, and its bot file, checkpoint and config still open."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import cardenvs
from tests.stored.transcripts import digest

SAMPLES = Path(__file__).parent / "samples"
FACTS = json.loads((SAMPLES / "sparse-facts.json").read_bytes())
TABLES = {
    "zoomout": [
        {"players": 2},
        {"players": 2, "rules": "training", "starting_rules": 20, "wild_in_race": True},
        {"players": 3, "rules": "training", "starting_rules": 30, "rounds": 8},
        {"players": 4, "manual_calls": [0, 2], "starting_rules": 9},
        {"players": 6, "rules": "held-out", "starting_rules": 10},
    ],
    "animal_rummy": [
        {"players": 2},
        {"players": 3, "deck": (12, 4)},
        {"players": 4, "deck": (6, 8)},
        {"players": 6, "deck": (3, 16)},
    ],
}


def features_digest(game, options):
    batch, found = cardenvs.batch(game, 32, seed=0, **options), []
    step = batch.reset()
    for _ in range(250):
        found.append(digest(cardenvs.features(game, step.observation, step.action_mask)))
        step = batch.step(batch.random_actions())
    return digest(np.array(found))


def opening_logits(bot):
    match = cardenvs.match("animal_rummy", seed=0)
    match.step(match.legal_actions()[0])
    logits = bot.evaluate(*match.observe(match.seat), None, None)[0]["logits"][0]
    return logits[match.legal_actions()].tolist()


@pytest.fixture
def run(tmp_path):
    zipfile.ZipFile(SAMPLES / "sparse-run.zip").extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("game", TABLES)
def test_the_features_are_as_they_always_were(game):
    assert [features_digest(game, options) for options in TABLES[game]] == FACTS[game]


def test_the_bot_file_and_the_checkpoint_give_the_same_logits_to_the_last_bit(run):
    for file in ("bot.onnx", "runs/bot-1/checkpoint.pt"):
        bot = cardenvs.load_bot(run / file, "animal_rummy", trust=True)
        assert opening_logits(bot) == FACTS["logits"]


def test_the_config_starts_another_run_and_the_checkpoint_resumes(run):
    config = run / "runs/bot-1/config.toml"
    assert cardenvs.train("animal_rummy", run / "again.onnx", config=config).steps == FACTS["steps"]
    resumed = cardenvs.train("animal_rummy", run / "bot.onnx", resume=True, steps=30_720)
    assert resumed.steps == 30_720
