"""Runs a script of training/ as a user would, and tries the bot that it writes."""

import json
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main

TRAINING = Path(__file__).parents[2] / "training"
PLAYERS = 3
TEMPERATURE = 0.25  # Q-values lie close together, so that at 1 a DQN's choices would hardly show


def train(script, game, folder, steps):
    """In this process, so that the libraries are imported only once."""
    bot = folder / "bot.onnx"
    words = script, game, "--out", bot, "--players", PLAYERS, "--steps", steps, "--seed", 1
    with patch.object(sys, "argv", list(map(str, words))):
        runpy.run_path(str(TRAINING / script), run_name="__main__")
    return bot


def command(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "warning" not in result.stderr.lower(), result.stderr
    return result.stdout


def check_plays(bot, game, players=PLAYERS):
    table = "--players", players, "--seed", 0
    report = json.loads(command("arena", game, bot, "random", "--games", 30, "--json", *table))
    assert [result["bot"] for result in report["results"]] == [str(bot), "random"]
    assert "Game over." in command("play", game, "--watch", "--against", bot, *table)


class Sampling:
    """Draws a bot file's moves. An untrained network is near uniform, and so plays as `random`.

    Its best move would prove nothing: by the luck of its weights, that wins most games or none.
    """

    batched = True

    def __init__(self, bot):
        self.bot, self.rng = bot, np.random.default_rng(0)

    def act(self, observation, action_mask):
        weights = self.bot.probabilities(observation, action_mask) ** (1 / TEMPERATURE)
        return (weights / self.rng.exponential(size=weights.shape)).argmax(axis=1)


def check_learned_rummy(path):
    """That game shows learning soonest. A bot that learned nothing wins about a third."""
    bots = [Sampling(cardenvs.load_bot(path, "animal_rummy", players=PLAYERS)), "random"]
    report = cardenvs.compare("animal_rummy", bots, players=PLAYERS, games=900, seed=0, threads=1)
    assert report.results[0].win_share > 0.45
