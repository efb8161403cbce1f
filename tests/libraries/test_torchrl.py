"""TorchRL is imported inside the tests, so that this module is collected without it."""

import numpy as np
import pytest

import cardenvs

# An illegal action only warns, so this is what shows that the masks are on.
pytestmark = [
    pytest.mark.library,
    pytest.mark.filterwarnings("error:.*forfeit", "ignore:PettingZoo in TorchRL is tested"),
]


def batched(game, count, **keywords):
    from cardenvs.learn.libraries.torchrl import BatchedCardEnv

    return BatchedCardEnv(game.name, count, **keywords)


def wrapped(env):
    from torchrl.envs import PettingZooWrapper

    return PettingZooWrapper(env, use_mask=True, seed=0)


def test_the_adapter_keeps_to_its_specs(game):
    from torchrl.envs import check_env_specs

    env = batched(game, 5, players=3, seed=0)
    check_env_specs(env)
    assert env.rollout(3, break_when_any_done=False).batch_size == (5, 3)


def test_the_adapter_plays_the_games_of_the_sb3_env(game):
    keywords = {"players": 3, "shaping": 0.15, "seed": 4}
    rollout = batched(game, 8, **keywords).rollout(150, break_when_any_done=False)
    twin = cardenvs.sb3_vec_env(game.name, 8, **keywords)
    observations = twin.reset()
    for step in rollout.unbind(1):
        assert np.array_equal(step["observation"], observations)
        assert np.array_equal(step["action_mask"], twin.action_masks())
        observations, rewards, dones, infos = twin.step(step["action"].numpy())
        after = step["next"]
        assert np.array_equal(after["reward"][:, 0], rewards)
        assert np.array_equal(after["done"][:, 0], dones)
        assert np.array_equal(after["terminated"][:, 0], dones)
        for row in np.flatnonzero(dones):
            assert np.array_equal(after["observation"][row], infos[row]["terminal_observation"])
    assert rollout["next", "done"].sum() > 8


def test_set_seed_repeats_the_adapters_deals(game):
    env = batched(game, 4)
    deals = []
    for seed in (1, 2, 1):
        env.set_seed(seed)
        deals.append(env.reset()["observation"])
    assert deals[0].equal(deals[2])
    assert not deals[0].equal(deals[1])


def test_the_pettingzoo_wrapper_keeps_to_its_specs(game):
    from torchrl.envs import check_env_specs

    env = wrapped(cardenvs.env(game.name, players=3))
    check_env_specs(env)
    assert list(env.group_map) == ["player_0", "player_1", "player_2"]


def test_the_pettingzoo_wrapper_delivers_views_masks_and_rewards(game):
    aec = cardenvs.env(game.name, players=3, skip_forced=True)
    env = wrapped(aec)
    greedy = cardenvs.load_bot("greedy", game.name, seed=0, players=3)
    step = env.reset()
    while not step["done"]:
        step = env.rand_action(step)
        for agent in aec.possible_agents:
            observation, mask = aec.observe(agent).values()
            assert np.array_equal(step[agent, "observation", "observation"][0], observation)
            assert step[agent, "mask"].item() == (agent == aec.agent_selection)
            if agent == aec.agent_selection:
                assert np.array_equal(step[agent, "action_mask"][0], mask)
                step[agent, "action"][0] = int(greedy.act(observation, mask))
        step = env.step(step)["next"]
    winners = aec.match.winners
    for seat, agent in enumerate(aec.possible_agents):
        share = (seat in winners) / len(winners)
        assert step[agent, "terminated"].item()
        assert step[agent, "reward"].item() == pytest.approx((3 * share - 1) / 2)


def test_the_action_mask_transform_makes_the_spec_draw_legal_actions(game):
    from torchrl.envs import ActionMask, TransformedEnv, check_env_specs

    env = TransformedEnv(batched(game, 16, seed=0, on_illegal="raise"), ActionMask())
    check_env_specs(env)

    step, endings = env.reset(), 0
    for _ in range(60):
        played, step = env.step_and_maybe_reset(step.set("action", env.action_spec.rand()))
        endings += played["next", "done"].sum()
    assert endings


def test_the_adapters_tensors_go_to_its_device(game):
    env = batched(game, 2, device="cpu")
    assert env.rollout(2).device.type == env.observation_spec.device.type == "cpu"
    assert batched(game, 2).rollout(2).device is None


def any_legal(mask):
    return mask.float().multinomial(1).squeeze(-1)


def test_a_collector_plays_in_another_process():
    from functools import partial

    from tensordict.nn import TensorDictModule
    from torchrl.collectors import MultiSyncCollector

    from cardenvs.learn.libraries.torchrl import BatchedCardEnv

    make = partial(BatchedCardEnv, "zoomout", 8, seed=0, on_illegal="raise", device="cpu")
    policy = TensorDictModule(any_legal, in_keys=["action_mask"], out_keys=["action"])
    collector = MultiSyncCollector([make], policy, frames_per_batch=800, total_frames=800)
    try:
        (batch,) = collector
    finally:
        collector.shutdown()
    assert batch["next", "done"].sum() >= 8
