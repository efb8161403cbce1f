"""Tianshou is imported inside the tests, so that this module is collected without it."""

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.learn.libraries.tianshou import MaskedCardEnv

# An illegal action only warns, so this is what shows that the masks are on.
pytestmark = [pytest.mark.library, pytest.mark.filterwarnings("error:.*forfeit")]


def test_the_adapter_plays_the_games_of_the_gymnasium_env(game):
    keywords = {"players": 3, "shaping": 0.15}
    env = MaskedCardEnv(game.name, **keywords)
    twin = gymnasium.make(f"cardenvs/{game.gymnasium_name}-v{game.version}", **keywords)
    env.action_space.seed(0)
    for seed in range(5):
        seen, _ = env.reset(seed=seed)
        observation, info = twin.reset(seed=seed)
        terminated = False
        while not terminated:
            assert seen in env.observation_space
            assert np.array_equal(seen["obs"], observation)
            assert np.array_equal(seen["mask"], info["action_mask"])
            action = env.action_space.sample(info["action_mask"])
            seen, *outcome, _ = env.step(action)
            observation, reward, terminated, truncated, info = twin.step(action)
            assert outcome == [reward, terminated, truncated]


def test_a_vector_envs_seed_reaches_the_adapter(game):
    from tianshou.env import DummyVectorEnv

    envs = DummyVectorEnv([lambda: MaskedCardEnv(game.name)] * 2)
    deals = []
    for _ in range(2):
        envs.seed(3)
        deals.append([seen["obs"].tolist() for seen in envs.reset()[0]])
    assert deals[0] == deals[1]
    assert deals[0][0] != deals[0][1]


def test_the_pettingzoo_wrapper_delivers_masks_and_every_seats_reward(game):
    from tianshou.env import PettingZooEnv

    aec = cardenvs.env(game.name, players=3)
    env = PettingZooEnv(aec)
    rng = np.random.default_rng(0)
    for seed in range(3):
        seen, _ = env.reset(seed=seed)
        totals, terminated = np.zeros(3), False
        while not terminated:
            legal = np.flatnonzero(seen["mask"])
            assert seen["agent_id"] == f"player_{aec.match.seat}"
            assert list(legal) == list(aec.match.legal_actions())
            seen, rewards, terminated, _, _ = env.step(rng.choice(legal))
            totals += rewards
        shares = np.isin(range(3), list(aec.match.winners)) / len(aec.match.winners)
        assert totals == pytest.approx((3 * shares - 1) / 2)


def test_a_multi_agent_collector_plays_whole_games(game):
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
    from tianshou.data import Collector
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    env = PettingZooEnv(cardenvs.env(game.name, players=3, skip_forced=True))
    seats = [Random(env.action_space) for _ in env.agents]
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=seats, env=env)
    collector = Collector(algorithm, DummyVectorEnv([lambda: env]))
    games = 12  # a tie among all three pays nothing, and is common in ZOOMout
    returns = collector.collect(n_episode=games, reset_before_collect=True).returns
    assert returns.shape == (games, 3)
    assert returns.sum(axis=1) == pytest.approx([0] * games)
    assert returns.any()
