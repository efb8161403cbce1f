"""Seeds, copies and options: what users report most against other card environments."""

import copy
import hashlib
import os
import pickle
import random
import subprocess
import sys
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pytest

import cardenvs
from tests.envs.episodes import aec_steps, aec_story, gym_steps, gym_story, make_gym
from tests.variety import PLAYER_COUNTS

KINDS = {
    "aec": (lambda game, **options: cardenvs.env(game.name, **options), aec_steps, aec_story),
    "gym": (
        lambda game, **options: make_gym(game, opponents="random", **options),
        gym_steps,
        gym_story,
    ),
}
each_kind = pytest.mark.parametrize(("make", "steps", "story"), KINDS.values(), ids=KINDS)


def seeded(env, seed=0):
    env.reset(seed=seed)
    return env


def fingerprint():
    kinds = KINDS.values()
    stories = [
        story(seeded(make(game))) for game in cardenvs.games.GAMES for make, _, story in kinds
    ]
    return hashlib.sha256(repr(stories).encode()).hexdigest()


@each_kind
def test_two_envs_share_no_randomness_with_each_other_or_the_program(game, make, steps, story):
    alone, first, second = (seeded(make(game)) for _ in range(3))
    story(alone)
    for _ in zip_longest(steps(first), steps(second, seed=1)):
        random.seed(0)
        np.random.seed(0)
    assert first.match.save() == alone.match.save() != second.match.save()


@each_kind
def test_envs_without_a_seed_play_different_games(game, make, steps, story):
    assert story(seeded(make(game), None)) != story(seeded(make(game), None))


@each_kind
def test_a_seed_fixes_the_whole_series_of_games(game, make, steps, story):
    env = make(game)
    series = [story(seeded(env, seed)) for seed in (4, None, None, 4, None, None)]
    assert series[:3] == series[3:]
    assert series[0] != series[1] != series[2]


def test_one_seed_gives_the_same_games_in_another_process():
    script = f"from {__name__} import fingerprint; print(fingerprint())"
    root, environment = Path(__file__).parents[2], os.environ | {"PYTHONHASHSEED": "1234"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, env=environment)
    assert printed.decode().strip() == fingerprint()


@each_kind
@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))],
    ids=["copy", "pickle"],
)
def test_a_copy_of_a_running_env_goes_on_with_the_same_games(game, make, steps, story, duplicate):
    env = seeded(make(game, players=3))
    assert len(list(islice(steps(env), 4))) == 4
    twin = duplicate(env)
    assert story(twin) == story(env)
    assert story(seeded(twin, None)) == story(seeded(env, None))


@each_kind
@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_the_player_count_and_the_options_hold_after_every_reset(game, make, steps, story, players):
    option, value, field, expected = {
        "zoomout": ("rounds", 9, "rounds_left", 9),
        "animal_rummy": ("deck", (12, 4), "deck", [0, 1, 0, 0, 0, 0]),
    }.get(game.name, ("shaping", 0.5, "winners", [0] * 6))
    env = make(game, players=players, **{option: value})
    for seed in (0, None, 1):
        view = cardenvs.decode(game.name, seeded(env, seed).state()[: game.observation.size])
        assert view["seated"].sum() == env.match.options.players == players
        assert view[field].tolist() == expected


@pytest.mark.parametrize("players", [2, 3, 6])
def test_no_seat_wins_more_than_its_share_between_identical_bots(game, players):
    batch = cardenvs.batch(game.name, 3000, seed=0, players=players, skip_forced=True)
    bot = cardenvs.load_bot("greedy", game.name, seed=0)
    step, playing, rewards = batch.reset(), np.ones(3000, bool), np.zeros(players)
    while playing.any():
        step = batch.step(bot.act(step.observation, step.action_mask))
        rewards += step.rewards[playing].sum(axis=0)
        playing &= ~step.done
    shares = (rewards / 3000 * (players - 1) + 1) / players
    assert shares == pytest.approx([1 / players] * players, abs=0.028)


def test_the_arena_rotates_seats_so_that_going_first_favors_no_bot():
    bots, options = ["greedy", "greedy"], {"deck": (3, 16), "first_player": 0}
    report = cardenvs.compare("animal_rummy", bots, games=4000, seed=0, **options)
    assert report.results[0].win_share == pytest.approx(0.5, abs=0.02)
