"""What a learner relies on: buffers that stay where they are, and steps that do not wait."""

from contextlib import contextmanager
from unittest import mock

import pytest
import torch

import cardenvs
from cardenvs.engine.batch import Batch
from cardenvs.engine.cuda.arrays import GpuArray
from cardenvs.engine.scripts import Script
from tests.refusals import refused


def against_greedy(game, device):
    batch = Batch(game, game.options(), 200, controllers=[None, Script.GREEDY], device=device)
    batch.set_lineups([0, 1])
    batch.reset()
    return batch


@contextmanager
def never_waiting(stand_in):
    if stand_in:
        waits = stand_in.waits
        with mock.patch.object(GpuArray, "__array__", side_effect=AssertionError("a download")):
            yield
        assert stand_in.waits == waits
        return
    torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode("default")


def wrapped(batch):
    return [torch.as_tensor(field, device=batch.device) for field in batch.output]


def roll_out(batch, outputs, steps):
    for _ in range(steps):
        batch.step_unchecked(outputs[1].argmax(1))
    return batch.state()


def test_outputs_that_were_wrapped_once_follow_steps_that_never_wait(game, gpu):
    reference, batch = against_greedy(game, "cpu"), against_greedy(game, torch.device("cuda"))
    expected, outputs = wrapped(reference), wrapped(batch)
    with never_waiting(gpu):
        state = roll_out(batch, outputs, 50)
    assert state.device == torch.device(batch.device)
    assert (batch.to_numpy(state) == roll_out(reference, expected, 50)).all()
    assert all(
        torch.equal(ours.cpu(), theirs) for ours, theirs in zip(outputs, expected, strict=True)
    )


def test_an_illegal_action_without_checks_raises_by_the_next_call_that_waits(game, gpu):
    batch = against_greedy(game, "cuda")
    actions = batch.random_actions()
    actions[3] = game.pass_action
    with pytest.raises(cardenvs.IllegalActionError, match="without checks"):
        batch.step_unchecked(actions)
        batch.step(batch.random_actions())
    with refused("reset()"):
        batch.random_actions()
    batch.reset()
    batch.step(batch.random_actions())


def test_steps_that_never_wait_still_come_to_hear_of_an_illegal_action(game, gpu):
    batch = against_greedy(game, "cuda")
    masks = batch.output.action_mask
    with pytest.raises(cardenvs.IllegalActionError, match="without checks"):
        batch.step_unchecked(masks.argmin(1))
        for _ in range(10_000):
            batch.step_unchecked(masks.argmax(1))


def test_nothing_done_to_the_outputs_reaches_the_games(game, gpu):
    batch, plain = against_greedy(game, "cuda"), against_greedy(game, "cpu")
    for _ in range(3):
        actions = plain.random_actions()
        plain.step(actions)
        for tensor in batch.step(actions):
            tensor.fill_(1).resize_(1)
    assert (batch.to_numpy(batch.state()) == plain.state()).all()


@pytest.mark.gpu
def test_the_games_follow_torchs_current_stream(game):
    reference = against_greedy(game, "cpu")
    with torch.cuda.stream(torch.cuda.Stream()):
        batch = against_greedy(game, "cuda:0")
        state = batch.to_numpy(roll_out(batch, wrapped(batch), 50))
    assert batch.device == "cuda:0"
    assert (state == roll_out(reference, wrapped(reference), 50)).all()


@pytest.mark.gpu
def test_a_card_that_is_too_full_gives_one_line(game):
    torch.cuda.set_per_process_memory_fraction(0.001)
    try:
        with refused("too little free memory", "lower num_envs"):
            cardenvs.batch(game.id, 10_000_000, device="cuda")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
