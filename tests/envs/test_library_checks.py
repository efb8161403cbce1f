"""The libraries' own checkers and registries."""

from functools import partial

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

import cardenvs
from cardenvs.envs.aec import CardEnv
from tests.envs.episodes import make_gym
from tests.variety import PLAYER_COUNTS

# Any other warning from a checker is a fault. Some step without the mask, and so forfeit.
pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning",
    "ignore:the game is forfeited",
    "ignore:Observation space for each agent probably should be",
    "ignore:Observation is not a NumPy array",
    "ignore:Action mask numpy array is all zeros",
)
each_player_count = pytest.mark.parametrize("players", PLAYER_COUNTS)

UNUSUAL_OPTIONS = {
    "zoomout": {"rounds": 1, "rules": "advanced", "manual_calls": [0], "forget": 0.5},
    "animal_rummy": {"deck": (12, 4), "first_player": 1},
}


@each_player_count
def test_pettingzoo_accepts_the_aec_env(game, players):
    make = partial(cardenvs.env, game.name, players=players)
    api_test(make(), num_cycles=200)
    seed_test(make, num_cycles=50)


def test_pettingzoo_accepts_it_under_other_options(game):
    options = UNUSUAL_OPTIONS.get(game.name, {})
    api_test(cardenvs.env(game.name, skip_forced=True, shaping=0.1, **options), num_cycles=300)


@each_player_count
def test_pettingzoo_accepts_the_rendering(game, players):
    render_test(partial(cardenvs.env, game.name, players=players))


@each_player_count
def test_pettingzoo_accepts_the_parallel_env(game, players):
    make = partial(cardenvs.parallel_env, game.name, players=players)
    parallel_api_test(make(), num_cycles=300)
    parallel_seed_test(make)


@each_player_count
def test_gymnasium_accepts_the_env(game, players):
    check_env(make_gym(game, players=players))


@each_player_count
def test_stable_baselines_accepts_the_env(game, players):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(make_gym(game, players=players))


def test_pettingzoos_registry_makes_both_kinds_with_options(game):
    aec = pettingzoo.make("aec", f"cardenvs/{game.id}", players=3)
    parallel = pettingzoo.make("parallel", f"cardenvs/{game.id}", players=3)
    assert isinstance(parallel, pettingzoo.ParallelEnv)
    for env in (aec, parallel):
        assert isinstance(env.unwrapped, CardEnv)
        assert env.unwrapped.game is game
        assert env.possible_agents == ["player_0", "player_1", "player_2"]


@pytest.mark.parametrize(
    ("env_id", "name"),
    [("cardenvs/ZoomOut-v0", "zoomout"), ("cardenvs/AnimalRummy-v0", "animal_rummy")],
)
def test_gymnasiums_registry_makes_the_env_with_options(env_id, name):
    env = gymnasium.make(env_id, players=3, opponents="expert")
    _, info = env.reset(seed=0)
    assert (env.unwrapped.game.name, env.unwrapped.match.options.players) == (name, 3)
    assert env.get_wrapper_attr("action_masks")().tolist() == info["action_mask"].tolist()


def test_each_game_can_be_imported_as_pettingzoos_own_are():
    from cardenvs import animal_rummy_v0, zoomout_v0

    assert zoomout_v0.env(players=4).metadata["name"] == "zoomout_v0"
    assert animal_rummy_v0.raw_env().metadata["name"] == "animal_rummy_v0"
    assert isinstance(zoomout_v0.parallel_env(), pettingzoo.ParallelEnv)
    assert not hasattr(cardenvs, "zoomout_v9")
