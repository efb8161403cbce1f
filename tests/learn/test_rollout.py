"""Advantages and the rollout buffer, against sums worked out one seat at a time."""

import pytest
import torch

import cardenvs
from cardenvs.learn.learners.advantages import seat_advantages
from cardenvs.learn.learners.rollout import RolloutBuffer, mean


def one_game(moves, values, gae_lambda, ends_at=None):
    seats, rewards = (torch.tensor(column)[:, None] for column in zip(*moves, strict=True))
    done = (torch.arange(len(moves)) == (-1 if ends_at is None else ends_at))[:, None]
    found = seat_advantages(seats, torch.tensor(values)[:, None], rewards * 1.0, done, gae_lambda)
    return [column[:, 0].tolist() for column in found]


def test_each_reward_goes_to_the_latest_decision_of_the_seat_that_earned_it():
    # Seat 0 moves twice running, seat 2 never moves, and seat 1 ends the game by losing it.
    moves = [(0, [0, 0, 0]), (0, [0, 0, 0]), (1, [0.25, -0.25, 0]), (0, [0, 0, 0])]
    moves += [(1, [1, -0.5, -0.5]), (1, [0, 0, 0])]
    returns, complete, rewards = one_game(moves, [0.0] * 6, 1.0, ends_at=4)
    assert rewards == [0, 0.25, -0.25, 1, -0.5, 0]
    assert returns == [1.25, 1.25, -0.75, 1, -0.5, 0]
    assert complete == [True] * 5 + [False]


def test_a_waiting_decision_lends_its_value_to_the_one_before():
    assert one_game([(0, [0, 0])] * 2, [0.25, 1.0], 0.5)[0] == [0.75, 0]


def test_lambda_weighs_the_later_errors():
    moves = [(0, [0, 0]), (1, [0, 0]), (0, [1, -1])]
    assert one_game(moves, [0.0, 0.25, 0.5], 0.5, ends_at=2)[0] == [0.75, -1.25, 0.5]


@pytest.mark.parametrize("steps", [1, 3, 8])
def test_short_rollouts_give_each_decision_once_with_the_error_of_one_long_rollout(steps):
    rng, shape = torch.Generator().manual_seed(0), (24, 5)
    seats, values = torch.randint(3, shape, generator=rng), torch.rand(shape, generator=rng)
    rewards, done = torch.rand(*shape, 3, generator=rng), torch.rand(shape, generator=rng) < 0.1
    numbers = torch.arange(values.numel()).view(shape)
    buffer, seen = RolloutBuffer(steps, 5, 3, torch.device("cpu")), []
    for step in range(len(seats)):
        buffer.record_decisions(seats[step], {"value": values[step], "number": numbers[step]})
        buffer.record_outcome(rewards[step], done[step])
        if (step + 1) % steps == 0:
            seen += buffer.minibatches(buffer.finish(0.0), 2, rng)
            buffer.restart()

    whole = seat_advantages(seats, values, rewards, done, 0.0)
    number, advantage = (torch.cat([m[name] for m in seen]) for name in ("number", "advantage"))
    assert sorted(number.tolist()) == numbers[whole.complete].tolist()
    torch.testing.assert_close(advantage, whole.advantages.flatten()[number])


def test_users_arrays_come_back_as_arrays_and_a_wrong_shape_is_named():
    rollout = [[0], [1]], [[0.25], [0.5]], [[[0, 0]], [[1, -1]]], [[False], [True]]
    advantages, complete = cardenvs.seat_advantages(*rollout)
    assert (advantages.dtype, advantages.tolist(), complete.all()) == ("f4", [[0.75], [-1.5]], True)
    with pytest.raises(cardenvs.CardEnvsError, match=r"are \[2, 1\], \[2, 1\], \[2, 1\], "):
        cardenvs.seat_advantages(*rollout[:2], [[0], [1]], rollout[3])


def test_a_subsample_prefers_surprises_and_its_weights_undo_that():
    rng, games = torch.Generator().manual_seed(0), 40_000
    rewards = torch.rand(games, generator=rng) ** 4
    buffer = RolloutBuffer(1, games, 1, torch.device("cpu"))
    buffer.record_decisions(torch.zeros(games), {"value": torch.zeros(games)})
    buffer.record_outcome(rewards[:, None], torch.ones(games))
    (sample,) = buffer.minibatches(buffer.subsample(buffer.finish(1.0), 0.5, rng), 1, rng)
    assert 0.4 * games < len(sample["advantage"]) < 0.51 * games
    assert sample["advantage"].mean() > 1.5 * rewards.mean()
    assert float(mean(sample["advantage"], sample) / rewards.mean()) == pytest.approx(1, abs=0.02)
