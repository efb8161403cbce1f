"""What users of Gymnasium, SB3 and torch do by habit either works, or gets a word."""

import copy
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.envs.single_agent import SingleAgentEnv
from tests.refusals import refused

GAME, ENV_ID = "animal_rummy", "cardenvs/AnimalRummy-v0"

single, vector = partial(gymnasium.make, ENV_ID), partial(gymnasium.make_vec, ENV_ID, num_envs=3)
in_both = pytest.mark.parametrize("make", [single, vector], ids=["single", "vector"])


def sb3(**keywords):
    pytest.importorskip("stable_baselines3")
    return cardenvs.sb3_vec_env(GAME, 3, **keywords)


@in_both
def test_an_assigned_generator_decides_every_deal(make):
    def deals(seed):
        env = make()
        env.np_random = np.random.default_rng(seed)
        return [env.reset()[0].tolist() for _ in range(2)]

    first, second = deals(1)
    assert deals(1) == [first, second] != deals(2)
    assert first != second


@in_both
def test_np_random_seed_repeats_an_unseeded_game(make):
    env = make()
    seed = env.np_random_seed
    assert np.array_equal(env.reset()[0], make().reset(seed=seed)[0])
    assert env.np_random_seed == seed


@in_both
@pytest.mark.parametrize(("option", "remedy"), [("players", "is made"), ("match", "PettingZoo")])
def test_an_ignored_reset_option_is_named(make, option, remedy):
    with pytest.warns(UserWarning, match=f"{option}.*{remedy}"):
        make().reset(options={option: 3})


def test_an_ignored_reset_option_is_named_in_sb3():
    venv = sb3()
    venv.set_options({"players": 3})
    with pytest.warns(UserWarning, match="players"):
        venv.reset()


def test_a_setting_that_comes_too_late_gets_a_word():
    env = single(players=3)
    assert (env.get_wrapper_attr("players"), copy.deepcopy(env).unwrapped.players) == (3, 3)
    with pytest.warns(UserWarning, match="setting opponents does not change the games.*Pool"):
        env.set_wrapper_attr("opponents", "expert")
    with pytest.warns(UserWarning, match="setting shaping"):
        vector().shaping = 0.1
    for make in (vector, sb3):
        for name in ("opponents", "players", "seat"):
            with refused(f"setting {name} does not change"):
                make().set_attr(name, 1)


def test_a_subclass_may_use_those_names_for_itself(recwarn):
    class Mine(SingleAgentEnv):
        def __init__(self):
            self.players = ["me", "you"]
            super().__init__(GAME)

    assert (Mine().players, recwarn.list) == (["me", "you"], [])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_truncates_as_gymnasiums_own_does(mode):
    own = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    flags = []
    for envs in (
        vector(max_episode_steps=2, autoreset_mode=mode),
        vector(max_episode_steps=2, **own),
    ):
        envs.reset(seed=0)
        steps = [envs.step(np.argmax(envs.call("action_masks"), axis=1)) for _ in range(7)]
        flags.append([(step[3].tolist(), "final_obs" in step[4]) for step in steps])
    assert flags[0] == flags[1]
    assert flags[0][1][0] == [True] * 3


def test_the_sb3_env_truncates():
    venv = sb3(max_episode_steps=2, seed=0)
    venv.reset()
    for is_last in (False, True) * 2:
        *_, dones, infos = venv.step(venv.action_masks().argmax(axis=1))
        assert dones.tolist() == [is_last] * 3
    assert infos[0].keys() == {"terminal_observation", "TimeLimit.truncated", "episode"}
    assert (infos[0]["TimeLimit.truncated"], infos[0]["episode"]["l"]) == (True, 2)


def test_only_a_frame_needs_the_render_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("cardenvs.views.drawing.")]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    env = single(render_mode="rgb_array")  # as SB3's make_vec_env asks
    _, info = env.reset(seed=0)
    assert env.step(info["action_mask"].argmax())[0] in env.observation_space


def test_tensors_are_actions_unless_they_are_bools():
    torch = pytest.importorskip("torch")
    env, envs = single(), vector()
    for each in (env, envs):
        mask = torch.tensor(each.reset(seed=0)[1]["action_mask"])
        with refused("whole number"):
            each.step(mask.any(-1))
        assert not np.any(each.step(mask.argmax(-1))[2])
    with refused("takes a number"):
        single(shaping=torch.tensor(True))


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (single, "opponents"),
        (vector, "max_episode_steps"),
        (sb3, "opponents"),
        (partial(cardenvs.env, GAME), "skip_forced"),
        (partial(cardenvs.batch, GAME), "threads"),
        (partial(cardenvs.match, GAME), "seed"),
        (partial(cardenvs.load_bot, "easy", GAME), "mistakes"),
        (partial(cardenvs.compare, GAME, ["easy", "easy"]), "precision"),
    ],
)
def test_an_unknown_keyword_gets_all_that_the_call_takes(call, keyword):
    with refused("'oponents'", "players", keyword):
        call(oponents="expert")
