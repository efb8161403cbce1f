"""Runs a script of training/ as a user would, and tries the bot that it writes."""

import json
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from cardenvs.cli import main

TRAINING = Path(__file__).parents[2] / "training"


def train(script, game, folder, *flags):
    """In this process, so that the libraries are imported only once."""
    bot = str(folder / "bot.onnx")
    with patch.object(sys, "argv", [script, game.name, "--out", bot, *flags]):
        runpy.run_path(str(TRAINING / script), run_name="__main__")
    return bot


def command(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "warning" not in result.stderr.lower(), result.stderr
    return result.stdout


def check_script(script, game, folder):
    bot = train(script, game, folder, "--players", "3", "--steps", "4096", "--seed", "1")
    table = ["--players", "3", "--seed", "0"]
    report = json.loads(
        command("arena", game.name, bot, "random", "--games", "30", "--json", *table)
    )
    assert [result["bot"] for result in report["results"]] == [bot, "random"], report
    story = command("play", game.name, "--watch", "--against", bot, *table)
    assert "win" in story.lower(), story
