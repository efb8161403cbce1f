"""Self-play on the kernels: its loss is autograd's, it repeats, and it takes every setting."""

import numpy as np
import pytest

import cardenvs
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.learners.sparse.update import METRICS, Loss
from tests.refusals import refused

GAME = "animal_rummy"


def trained(updates=4, **keywords):
    keywords = {"seed": 0, "workers": 1, "num_envs": 64, "minibatch_size": 256} | keywords
    learner = SelfPlayLearner(TrainConfig.of(GAME, **keywords))
    for update in range(updates):
        learner.improve(update / updates)
    return learner


def weights_of(learner):
    return learner.bot().weights.rows


def test_the_same_seed_and_workers_give_the_same_weights():
    keywords = {"workers": 3, "players": "2-4", "opponents": "self:1,greedy:1"}
    first, again, other = (weights_of(trained(seed=seed, **keywords)) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_it_learns_to_beat_greedy():
    bot = trained(1000, workers=2, minibatch_size=512).bot()
    assert cardenvs.compare(GAME, [bot, "greedy"], games=4000, seed=0).results[0].interval[0] > 0.5


def test_it_learns_a_teachers_moves():
    bot = trained(100, teacher="greedy", imitation_fraction=1.0, entropy_coef=0).bot()
    assert cardenvs.compare(GAME, [bot, "random"], games=400, seed=0).results[0].win_share > 0.9


def test_an_error_in_any_thread_ends_the_update():
    def broken(observation, action_mask):
        raise ValueError("no move")

    learner = trained(0, workers=2)
    learner._ppo._games[1].batches[0].step_unchecked = lambda actions: broken(None, None)
    with pytest.raises(ValueError, match="no move"):
        learner.improve(0.0)


@pytest.mark.parametrize("setting", [{"belief_coef": 0.5}, {"threads": 2}, {"width": 16}], ids=str)
def test_a_setting_that_it_lacks_is_refused_with_the_way_back(setting):
    with refused("network=groups"):
        trained(0, **setting)


def collected(learner, steps):
    """Plays without learning. Returns what each step gave, by game."""
    ppo, seen = learner._ppo, []
    batch, rollout = ppo._games[0].batches[0], ppo._rollouts[0]
    for _ in range(steps):
        before = [each.copy() for each in batch.output[:3]]
        actions = batch.output.action_mask.argmax(axis=1)  # stands for a teacher's
        taught = actions.copy()
        rollout.step(ppo.weights.network, batch, 0, actions)
        seen.append(
            [*before, actions, taught, batch.output.rewards.copy(), batch.output.done.copy()]
        )
    return rollout, [np.stack(column) for column in zip(*seen, strict=True)]


def test_its_advantages_and_its_gradient_are_those_of_torch():
    torch = pytest.importorskip("torch")
    learner = trained(0, players=3, rollout_steps=60, num_envs=8)
    ppo = learner._ppo
    ppo.weights.assign(trained(20).bot().weights.named())
    rollout, (observations, masks, seats, actions, taught, rewards, done) = collected(learner, 60)
    found = rollout.finish(0.7, 1.0)
    chosen, decisions = rollout.chosen[: found.chosen].copy(), rollout.store.decisions[: seats.size]
    values = decisions["value"].reshape(seats.shape).copy()
    advantages, complete = cardenvs.seat_advantages(seats, values, rewards, done, 0.7)
    assert chosen.tolist() == np.flatnonzero(complete).tolist()
    assert decisions["advantage"] == pytest.approx(advantages.ravel(), abs=1e-5)

    ppo.weights.rows[1:] += np.random.default_rng(0).normal(0, 0.03, ppo.weights.rows[1:].shape)
    sums = np.zeros(len(METRICS) + 1)
    ppo._gradient(0, rollout, chosen, Loss(found.mean, found.spread, 0.1, 0.5, 0.2, 0.3, 1e9), sums)
    assert 0.05 < sums[METRICS.index("clip_fraction")] / sums[-1] < 0.95

    def rows(column):
        return torch.tensor(column.reshape(seats.size, *column.shape[2:])[chosen])

    twin = cardenvs.network(GAME, weights=learner.bot(), players=3)
    logits, value = twin.logits_and_value(rows(observations))
    policy = torch.distributions.Categorical(logits=logits.masked_fill(rows(masks) == 0, -1e9))
    ratio = (policy.log_prob(rows(actions)) - torch.tensor(decisions["log_prob"][chosen])).exp()
    advantage = (rows(advantages) - found.mean) / found.spread
    loss = -torch.minimum(ratio * advantage, ratio.clamp(0.9, 1.1) * advantage)
    loss += 0.5 * (value - rows(values + advantages)).square() - 0.2 * policy.entropy()
    (loss - 0.3 * policy.log_prob(rows(taught))).mean().backward()
    ours = ppo.weights.named(ppo._tapes[0].gradient * ppo._adam.scales[0])
    for name, parameter in twin.named_parameters():
        np.testing.assert_allclose(ours[name], parameter.grad, atol=2e-5, err_msg=name)


def test_a_seats_open_decision_is_carried_into_the_next_rollout():
    learner = trained(0, num_envs=8, rollout_steps=10)
    rollout, _ = collected(learner, 10)
    learned = rollout.finish(0.7, 1.0).chosen
    rollout.restart(np.zeros(8, bool))
    assert rollout.store.used[0] == 80 - learned > 0
    collected(learner, 10)
    found = rollout.finish(0.7, 1.0)
    assert rollout.chosen[: found.chosen][: 80 - learned].tolist() == list(range(80 - learned))
