"""Text rendering through the environments."""

import os
import subprocess
import sys

import pytest

import cardenvs
from tests.envs.episodes import aec_steps, gym_steps, gym_story, make_gym

HEADLESS = """
import sys, cardenvs
for game in cardenvs.games.GAMES:
    cardenvs.env(game.name, render_mode="human").reset(seed=0)
assert not {"pygame", "tkinter", "matplotlib", "torch"} & set(sys.modules)
"""


def test_every_position_of_the_aec_env_renders_as_plain_text(game):
    env = cardenvs.env(game.name, players=3, render_mode="ansi")
    env.reset(seed=0)
    for _ in aec_steps(env):
        text = env.render()
        assert "player_2" in text
        assert "\x1b" not in text


def test_render_takes_the_argument_that_rllib_passes(game):
    env = cardenvs.env(game.name, render_mode="ansi")
    env.reset(seed=0)
    assert env.render("ansi") == env.render(None) == env.render()


def test_rendering_the_gymnasium_env_does_not_change_its_game(game):
    env, plain = make_gym(game, render_mode="ansi"), make_gym(game)
    env.reset(seed=0)
    plain.reset(seed=0)
    assert all("player_1" in env.render() for _ in gym_steps(env))
    gym_story(plain)
    assert env.match.save() == plain.match.save()


def test_a_forfeited_game_renders(game):
    for env in (make_gym(game, render_mode="ansi"), cardenvs.env(game.name, render_mode="ansi")):
        env.reset(seed=0)
        with pytest.warns(UserWarning, match="forfeited"):
            env.step(game.pass_action)
        assert "player_0" in env.render()


def test_without_a_mode_render_warns(game):
    for env in (make_gym(game), cardenvs.env(game.name)):
        env.reset(seed=0)
        with pytest.warns(UserWarning, match="render_mode"):
            assert env.render() is None


def test_human_mode_prints_and_needs_no_display():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert b"player_0" in subprocess.check_output([sys.executable, "-c", HEADLESS], env=environment)
