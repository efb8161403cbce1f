"""Shaped rewards come early, and add up to the unshaped result in every entry point."""

import random
from collections import Counter

import numpy as np
import pytest

import cardenvs
from tests.envs.episodes import aec_steps, gym_steps, make_gym, random_action, result
from tests.variety import positions

OPTIONS = {"players": 3, "shaping": 0.1}
each_way = pytest.mark.parametrize("skip_forced", [False, True])


def test_in_a_match_where_they_also_sum_to_zero_at_every_move(game):
    match = cardenvs.match(game.name, seed=0, **OPTIONS)
    rewards = np.array([now.collect_rewards() for now in positions(match, random.Random(0).choice)])
    assert rewards[:-1].any()
    assert np.allclose(rewards.sum(axis=1), 0, atol=1e-5)
    assert np.allclose(rewards.sum(axis=0), result(match), atol=1e-4)


def test_after_a_forfeit(game):
    match, rng = cardenvs.match(game.name, seed=0, **OPTIONS), random.Random(0)
    early = next(paid for now in positions(match, rng.choice) if any(paid := now.collect_rewards()))
    match.forfeit()
    assert np.allclose(np.add(early, match.collect_rewards()), result(match), atol=1e-4)


@each_way
def test_in_the_aec_env(game, skip_forced):
    env = cardenvs.env(game.name, skip_forced=skip_forced, **OPTIONS)
    for seed in (0, None):
        env.reset(seed=seed)
        paid = [{agent: reward} for agent, _, reward, *_ in aec_steps(env) if reward]
        totals = Counter()
        for payment in paid:
            totals.update(payment)
        assert len(paid) > 3
        assert np.allclose([totals[a] for a in env.possible_agents], result(env.match), atol=1e-4)


def test_in_the_aec_env_when_it_goes_on_from_a_match_that_has_paid_some(game):
    match, rng = cardenvs.match(game.name, seed=0, **OPTIONS), random.Random(0)
    next(now for now in positions(match, rng.choice) if any(now.collect_rewards()))
    env, totals = cardenvs.env(game.name, **OPTIONS), np.zeros(3)
    env.reset(options={"match": match})
    for agent, _, reward, *_ in aec_steps(env):
        totals[env.possible_agents.index(agent)] += reward
    assert np.allclose(totals, result(env.match), atol=1e-4)


@each_way
def test_in_the_gymnasium_env(game, skip_forced):
    env = make_gym(game, opponents="random", skip_forced=skip_forced, **OPTIONS)
    for seed in (0, None, None):
        env.reset(seed=seed)
        rewards = [reward for _, reward, *_ in gym_steps(env)]
        assert any(rewards[:-1])
        assert sum(rewards) == pytest.approx(result(env.match)[env.seat], abs=1e-4)


@each_way
def test_in_the_batch(game, skip_forced):
    shaped = cardenvs.batch(game.name, 8, seed=0, skip_forced=skip_forced, **OPTIONS)
    plain = cardenvs.batch(game.name, 8, seed=0, skip_forced=skip_forced, players=3)
    shaped.reset()
    plain.reset()
    totals, finished, advanced = np.zeros((8, 3)), 0, False
    while finished < 24:
        actions = plain.random_actions()
        step = plain.step(actions)
        totals += shaped.step(actions).rewards
        assert np.allclose(totals[step.done], step.rewards[step.done], atol=1e-4)
        totals[step.done] = 0
        finished += step.done.sum()
        advanced |= totals.any()
    assert advanced


def test_in_the_stable_baselines_vector_which_also_reports_each_ending(game):
    pytest.importorskip("stable_baselines3")
    envs, rng = cardenvs.sb3_vec_env(game.name, 4, seed=0, **OPTIONS), random.Random(0)
    envs.reset()
    totals, finished, advanced = np.zeros(4), 0, False
    while finished < 12:
        actions = [random_action(mask, rng) for mask in envs.env_method("action_masks")]
        _, rewards, dones, infos = envs.step(np.array(actions))
        totals += rewards
        advanced |= rewards[~dones].any()
        for row in np.flatnonzero(dones):
            winners = cardenvs.decode(game.name, infos[row]["terminal_observation"])["winners"]
            expected = (3 * winners[0] / winners.sum() - 1) / 2
            assert [totals[row], infos[row]["episode"]["r"]] == pytest.approx(
                [expected] * 2, abs=1e-4
            )
            totals[row] = 0
            finished += 1
    assert advanced
