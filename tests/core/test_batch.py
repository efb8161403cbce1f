"""The batch plays exactly the games that single matches would."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import cardenvs
from tests.refusals import refused


def record(batch, steps=150):
    outputs = []
    for _ in range(steps):
        outputs.append([array.tobytes() for array in batch.step(batch.random_actions())])
    return [*outputs, batch.state().tobytes()]


def started(game, num_envs=7, seed=0, **keywords):
    batch = cardenvs.batch(game.name, num_envs, seed=seed, **keywords)
    batch.reset()
    return batch


@pytest.mark.parametrize(
    ("players", "skip_forced", "shaping"), [(2, False, 0), (3, True, 0), (6, True, 0.1)]
)
def test_a_batch_equals_single_matches_and_pays_on_the_step_that_ends_a_game(
    game, players, skip_forced, shaping
):
    options = {"players": players, "shaping": shaping}
    batch = cardenvs.batch(game.name, 3, seed=5, skip_forced=skip_forced, **options)
    matches = [cardenvs.match(game.name, **options) for _ in range(3)]

    def skip(match):
        while skip_forced and not match.over and len(match.legal_actions()) == 1:
            match.step(match.legal_actions()[0])

    for row, match in enumerate(matches):
        match.redeal(5, row)
        skip(match)
    step, finished = batch.reset(), 0
    assert not step.done.any()
    assert not step.rewards.any()
    while finished < 7:
        for row, (match, state) in enumerate(zip(matches, batch.state(), strict=True)):
            assert step.seat[row] == match.seat
            assert np.array_equal(step.observation[row], match.observe(match.seat)[0])
            assert np.array_equal(step.action_mask[row], match.observe(match.seat)[1])
            assert np.array_equal(state, match.full_state(match.seat))
        actions = batch.random_actions()
        step = batch.step(actions)
        for row, match in enumerate(matches):
            match.step(actions[row])
            skip(match)
            assert step.done[row] == match.over
            assert np.allclose(step.rewards[row], match.collect_rewards())
            if match.over:
                match.redeal(5, match.origin.index + 3)
                skip(match)
                finished += 1


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_the_games_are_the_same_at_any_thread_count(game, threads):
    assert record(started(game, threads=threads), 500) == record(started(game), 500)


def test_a_seed_fixes_the_games_whether_given_at_the_start_or_at_a_reset(game):
    reseeded = started(game, seed=1)
    other_games = record(reseeded)
    reseeded.reset(seed=0)
    assert record(reseeded) == record(started(game, seed=0)) != other_games


def test_a_reset_without_a_seed_deals_new_games(game):
    batch = started(game)
    first = batch.state()
    batch.reset()
    assert (batch.state() != first).any(axis=1).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_of_a_running_batch_goes_on_from_the_same_games(game, duplicate):
    batch = started(game, threads=2)
    record(batch, 10)
    assert record(duplicate(batch)) == record(batch)


def test_random_actions_are_uniform_over_the_legal_ones(game):
    batch = started(game)
    step = batch.step(batch.random_actions())
    drawn = np.array([batch.random_actions().copy() for _ in range(4000)])
    for mask, actions in zip(step.action_mask, drawn.T, strict=True):
        shares = np.bincount(actions, minlength=len(mask)) / 4000
        assert shares == pytest.approx(mask / mask.sum(), abs=0.03)


@pytest.mark.parametrize("wrong", ["pass", -1, 191, 192, 2**62])
def test_one_illegal_action_raises_and_no_game_moves(game, wrong):
    batch, untouched = started(game, threads=2), started(game)
    actions = batch.random_actions().copy()
    untouched.random_actions()
    actions[5] = game.pass_action if wrong == "pass" else wrong
    with pytest.raises(cardenvs.IllegalActionError, match=r"game 5: .* the legal ones are"):
        batch.step(actions)
    assert record(batch) == record(untouched)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        lambda actions: actions.astype(np.uint8),
        lambda actions: np.repeat(actions, 2)[::2],
        lambda actions: np.frombuffer(actions.tobytes(), np.int64),
    ],
    ids=["list", "uint8", "strided", "read-only"],
)
def test_actions_may_be_any_sequence_of_whole_numbers(game, convert):
    batch, plain = started(game), started(game)
    batch.step(convert(batch.random_actions()))
    plain.step(plain.random_actions())
    assert np.array_equal(batch.state(), plain.state())


@pytest.mark.parametrize(
    "actions", [None, 3, [1, 2], [1.0] * 7, [True] * 7, [[1]] * 7, [[1], [1, 2]], "draw"], ids=str
)
def test_actions_of_the_wrong_shape_or_type_are_refused(game, actions):
    batch = started(game)
    with refused("actions must be 7 whole numbers"):
        batch.step(actions)
    assert record(batch) == record(started(game))


def test_a_batch_must_be_reset_before_use(game):
    batch = cardenvs.batch(game.name, 2)
    for use in (batch.random_actions, batch.state, lambda: batch.step([0, 0])):
        with refused("reset()"):
            use()


def scribble(array):
    array[...] = -1


def resize(array):
    with pytest.raises(ValueError, match="resize"):
        array.resize(1, refcheck=False)


def reshape(array):
    array.resize(1, 1, array.size)


def freeze(array):
    array.flags.writeable = False


@pytest.mark.parametrize("spoil", [scribble, resize, reshape, freeze])
@pytest.mark.parametrize("duplicate", [lambda batch: batch, copy.deepcopy], ids=["own", "copy"])
def test_nothing_done_to_the_buffers_reaches_the_games(game, spoil, duplicate):
    batch, plain = duplicate(started(game)), started(game)
    for _ in range(3):
        actions = plain.random_actions().copy()
        plain.step(actions)
        for array in (batch.random_actions(), *batch.step(actions)):
            if array.flags.writeable:
                spoil(array)
        assert np.array_equal(batch.state(), plain.state())


def test_actions_may_lie_in_a_buffer_that_the_step_overwrites(game):
    batch, plain = cardenvs.batch(game.name, 7, seed=0), started(game)
    actions = batch.reset().observation.reshape(-1)[: 7 * 8].view(np.int64)
    actions[:] = plain.random_actions()
    plain.step(actions.copy())
    batch.step(actions)
    assert np.array_equal(batch.state(), plain.state())


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_batch_with_threads_goes_on_in_a_forked_process(game):
    batch = started(game, threads=2)
    record(batch, 3)
    child = multiprocessing.get_context("fork").Process(target=record, args=(batch, 3), daemon=True)
    child.start()
    child.join(timeout=60)
    assert child.exitcode == 0
