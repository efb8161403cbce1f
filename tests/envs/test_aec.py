"""The PettingZoo environment, as the libraries around it expect it to behave."""

import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import cardenvs
from tests.envs.episodes import aec_steps, aec_story, random_action, result
from tests.refusals import refused
from tests.variety import PLAYER_COUNTS, play_out


def started(game, seed=0, **keywords):
    env = cardenvs.env(game.name, **keywords)
    env.reset(seed=seed)
    return env


def test_spaces_are_the_same_objects_on_every_call_and_alike_at_any_table(game):
    env, larger = started(game), started(game, players=6)
    spaces = env.observation_space("player_1"), env.action_space("player_1")
    env.reset()
    assert env.observation_space("player_1") is spaces[0]
    assert env.action_space("player_1") is spaces[1]
    assert (larger.observation_space("player_5"), larger.action_space("player_5")) == spaces


@pytest.mark.parametrize("kind", [np.int64, np.uint8, np.array])
def test_numpy_integers_and_0_d_arrays_are_actions(game, kind):
    env = started(game)
    action = env.match.legal_actions()[0]
    env.step(kind(action))
    assert env.match.actions == [action]
    assert cardenvs.restore(env.match.save()).states == env.match.states


def test_unknown_reset_options_are_tolerated(game):
    env = started(game)
    with pytest.warns(UserWarning, match="colour"):
        env.reset(seed=0, options={"colour": "red"})
    assert aec_story(env) == aec_story(started(game))


def test_a_later_step_does_not_overwrite_an_observation(game):
    env = started(game)
    arrays = [*env.last()[0].values(), env.state()]
    copies = [array.copy() for array in arrays]
    aec_story(env)
    assert all(map(np.array_equal, arrays, copies))


def test_a_later_parallel_step_does_not_overwrite_an_info(game):
    env, kept, named = cardenvs.parallel_env(game.name), [], []
    seen, first_infos = env.reset(seed=0)
    for _ in range(10):
        seen, *_, infos = env.step({agent: seen[agent]["action_mask"].argmax() for agent in seen})
        kept.append(infos["player_1"])
        named.append(env.unwrapped.agent_selection)
    assert [info["active_agent"] for info in kept] == named
    assert len(set(named)) == 2 and first_infos["player_1"] == {}


def test_every_agent_can_be_observed_at_every_step_and_only_one_has_a_mask(game):
    env = started(game, players=3)
    for acting, _, _, terminated, _, _ in aec_steps(env):
        for agent in env.possible_agents:
            seen = env.observe(agent)
            assert env.observation_space(agent).contains(seen)
            assert seen["action_mask"].any() == (agent == acting and not terminated)
        assert env.state_space.contains(env.state())


def test_flags_are_bools_all_agents_end_together_and_rewards_and_infos_are_always_there(game):
    env = started(game, players=3)
    for _, _, reward, terminated, truncated, info in aec_steps(env):
        assert (type(reward), type(terminated), truncated, info) == (float, bool, False, {})
        assert set(env.terminations.values()) == {terminated}
        assert list(env.rewards) == list(env.infos) == env.agents


@pytest.mark.parametrize("players", PLAYER_COUNTS)
@pytest.mark.parametrize("skip_forced", [False, True])
def test_every_seat_gets_its_final_reward_whoever_moved_last(game, players, skip_forced):
    env = started(game, players=players, skip_forced=skip_forced)
    paid = {agent: reward for agent, _, reward, terminated, *_ in aec_steps(env) if terminated}
    assert [paid[agent] for agent in env.possible_agents] == pytest.approx(result(env.match))


def test_the_turn_cap_terminates_and_does_not_truncate():
    env = cardenvs.env("animal_rummy")
    env.reset(seed=0)
    for _ in range(400):
        legal = env.match.legal_actions()
        env.step(legal[0])  # draws, then discards
    assert env.terminations == {"player_0": True, "player_1": True}
    assert env.truncations == {"player_0": False, "player_1": False}


def test_forced_moves_are_asked_for_unless_they_are_skipped(game):
    def fewest_choices(env):
        return min(seen["action_mask"].sum() for _, seen, _, end, *_ in aec_steps(env) if not end)

    assert fewest_choices(started(game)) == 1
    assert fewest_choices(started(game, skip_forced=True)) > 1


def test_a_reset_can_go_on_from_a_copy_of_a_match(game):
    source, env = started(game, seed=3), started(game)
    assert len(list(islice(aec_steps(source), 10))) == 10
    env.reset(options={"match": source.match})
    assert aec_story(env) == aec_story(source)


def test_a_game_that_is_over_at_the_reset_is_ended_by_a_pass(game):
    env, finished = started(game), play_out(cardenvs.match(game.name, seed=0))
    env.reset(options={"match": finished})
    assert env.last()[0]["action_mask"].nonzero()[0].tolist() == [game.pass_action]
    with refused("whole number"):
        env.step(np.array([1, 2]))
    env.step(game.pass_action)
    assert list(env.rewards.values()) == result(finished)


def test_the_parallel_env_names_the_agent_to_act_and_pays_every_seat(game):
    env, rng, paid = cardenvs.parallel_env(game.name, players=3), random.Random(0), Counter()
    seen, _ = env.reset(seed=0)
    while env.agents:
        masks = {agent: seen[agent]["action_mask"] for agent in env.agents}
        actions = {a: random_action(mask, rng) if mask.any() else 0 for a, mask in masks.items()}
        seen, rewards, _, _, infos = env.step(actions)
        paid.update(rewards)
        assert all(seen[infos[a]["active_agent"]]["action_mask"].any() for a in env.agents)
    assert list(paid.values()) == pytest.approx(result(env.unwrapped.match))


def test_an_illegal_action_forfeits_with_a_warning_and_is_not_replaced(game):
    env = started(game, players=3)
    offender = env.agent_selection
    with pytest.warns(UserWarning, match="forfeited.*not legal"):
        env.step(game.pass_action)
    assert env.match.actions == []
    assert all(env.terminations.values())
    assert env.rewards == {agent: -0.5 if agent == offender else 0.25 for agent in env.agents}


def test_on_illegal_raise_leaves_the_game_as_it_was(game):
    env = started(game, on_illegal="raise")
    with pytest.raises(cardenvs.IllegalActionError, match="not legal"):
        env.step(game.pass_action)
    assert aec_story(env) == aec_story(started(game))


def test_bad_input_is_refused_and_leaves_the_game_as_it_was(game):
    env = started(game)
    for action in (None, -1, 999, 1.0, "draw"):
        with refused("action"):
            env.step(action)
    for use in (env.observe, env.observation_space, env.action_space):
        for agent in ("player_2", 0, []):
            with refused("agent", "player_1"):
                use(agent)
    for wrong in ("text", cardenvs.match(game.name, players=3)):
        with refused("match"):
            env.reset(seed=1, options={"match": wrong})
    with refused("options"):
        env.reset(seed=1, options="fast")
    with refused("seed"):
        env.reset(seed=-1)
    assert aec_story(env) == aec_story(started(game))


def test_a_step_before_the_reset_or_after_the_end_says_to_reset(game):
    env = cardenvs.env(game.name)
    for use in (lambda: env.step(0), lambda: env.observe("player_0"), env.state, env.last):
        with refused("reset()"):
            use()
    env.reset(seed=0)
    aec_story(env)
    with refused("reset()"):
        env.step(None)


@pytest.mark.parametrize("keyword", ["render_mode", "on_illegal"])
def test_an_unknown_mode_is_refused_with_the_known_ones(game, keyword):
    with refused(keyword, "is one of"):
        cardenvs.env(game.name, **{keyword: "other"})


def test_the_mask_can_move_to_the_info(game):
    env, twin = cardenvs.env(game.name, mask_in_info=True), cardenvs.env(game.name)
    env.reset(seed=0)
    twin.reset(seed=0)
    twin.action_space("player_0").seed(0)
    for _ in twin.agent_iter():
        for agent in twin.agents:
            observation, mask = twin.observe(agent).values()
            assert np.array_equal(env.observe(agent), observation)
            assert np.array_equal(env.infos[agent]["action_mask"], mask)
        seen, _, over, _, _ = twin.last()
        assert env.last()[0] in env.observation_space("player_0")
        action = None if over else twin.action_space("player_0").sample(seen["action_mask"])
        env.step(action)
        twin.step(action)


@pytest.mark.parametrize("everyone", [True, False])
def test_a_wrapper_can_truncate_a_game(game, everyone):
    env = cardenvs.env(game.name, players=3)
    env.reset(seed=0)
    env.truncations |= dict.fromkeys(env.agents if everyone else [env.agent_selection], True)
    endings = []
    for _ in env.agent_iter():
        endings.append(env.last()[1:4])
        env.step(None)
    assert endings == [(0, False, True)] * 3
    env.reset()
    assert env.last()[0]["action_mask"].any()
