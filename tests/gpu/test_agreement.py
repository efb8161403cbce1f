"""A batch on a GPU plays the CPU's games, bit for bit."""

import copy
import pickle

import numpy as np
import pytest
import torch

import cardenvs
from cardenvs.bots.seating import seated
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script
from tests.refusals import refused
from tests.variety import varied_game

pytestmark = pytest.mark.usefixtures("gpu")

ROWS = 150  # more than a block of threads, and not a multiple of one


def pair(game, rows=ROWS, options=None, **keywords):
    """The same batch on the CPU and on the GPU."""
    options = options or game.options()
    return [Batch(game, options, rows, device=device, **keywords) for device in ("cpu", "cuda")]


def contents(batch, whole):
    arrays = [*batch.output, *([*batch.results, batch.state()] if whole else [])]
    found = [batch.to_numpy(array) for array in arrays]
    if whole:  # field by field, since the padding between them is anything
        states = batch.states()
        found += [states[name] for name in states.dtype.names]
    return [(array.dtype, array.shape, array.tobytes()) for array in found]


def assert_same(cpu, gpu, whole=True):
    pairs = enumerate(zip(contents(cpu, whole), contents(gpu, whole), strict=True))
    assert [place for place, (ours, theirs) in pairs if ours != theirs] == []


def play(batches, steps, method="step"):
    """Random moves in both. Returns how many games ended."""
    ended = 0
    for _ in range(steps):
        for batch in batches:
            getattr(batch, method)(batch.random_actions())
        assert_same(*batches, whole=False)
        ended += batches[0].output.done.sum()
    assert_same(*batches)
    return ended


def started(batches):
    for batch in batches:
        batch.reset()
    assert_same(*batches)
    return batches


def test_under_varied_options_and_among_all_the_scripted_bots(game):
    ended = 0
    for number in range(30):
        options = varied_game(game, number, shaping=0.1 * (number % 3))[0].options
        keywords = {"seed": 2**64 - 1 - number, "skip_forced": number % 2}
        batches = pair(game, options=options, controllers=[None, *Script], **keywords)
        lineups = np.random.default_rng(number).integers(
            len(Script) + 1, size=(ROWS, options.players)
        )
        lineups[:, 0] = 0
        for batch in batches:
            batch.set_lineups(lineups)
        ended += play(started(batches), 100, "step" if number % 4 < 2 else "step_unchecked")
    assert ended > 1000


@pytest.mark.parametrize("players", [2, 5])
def test_experts_play_thousands_of_whole_games_alike(game, players):
    batches = pair(game, 10_000, game.options(players=players), controllers=[Script.EXPERT])
    cpu, _ = started(batches)
    assert cpu.results.winners.all()


def test_python_bots_and_recorded_games(game):
    def controllers():
        return [None, seated(cardenvs.load_bot("expert", game.id, seed=0, mistakes=0.9))]

    options = game.options(players=3)
    cpu, gpu = (
        Batch(game, options, 9, controllers=controllers(), device=d) for d in ("cpu", "cuda")
    )
    for batch in (cpu, gpu):
        batch.set_lineups([0, 1, 1], slice(2, None))
    assert play(started([cpu, gpu]), 400)
    assert [gpu.match(row).save() for row in range(9)] == [
        cpu.match(row).save() for row in range(9)
    ]


def test_histories_and_the_bots_that_are_given_them(game):
    class Reader:
        batched, history = True, 40

        def act(self, observation, action_mask, history):
            luck = np.random.default_rng(history.sum()).random(action_mask.shape)
            return (action_mask + luck).argmax(1)

    options = game.options(players=3)
    cpu, gpu = batches = [
        Batch(game, options, ROWS, controllers=[None, seated(Reader())], history=16, device=device)
        for device in ("cpu", "cuda")
    ]
    for batch in batches:
        batch.set_lineups([0, 1, 0])
    started(batches)
    for _ in range(10):
        play(batches, 10)
        assert gpu.history().dtype == torch.int16
        assert np.array_equal(gpu.to_numpy(gpu.history()), cpu.history())
    assert cpu.history()[:, -1].any(axis=1).all()


def test_a_log_grows_with_its_game(game, monkeypatch):
    monkeypatch.setattr("cardenvs.engine.batch._FIRST_LOG", 2)
    cpu, gpu = started(pair(game, recorded=True))
    play([cpu, gpu], 9, "step_unchecked")
    assert gpu.actions(0) == cpu.actions(0)
    assert len(cpu.actions(0)) > 4


def test_schedules_partial_resets_and_forfeits(game):
    batches = pair(game, auto_reset=False)
    for batch in batches:
        batch.schedule(7, np.arange(ROWS) // 2, np.arange(ROWS) % 2)
    play(started(batches), 5)
    for batch in batches:
        batch.step(batch.random_actions(), forfeits=np.arange(ROWS) % 3 == 0)
    assert_same(*batches)
    assert batches[0].output.done[::3].all()
    for batch in batches:
        batch.reset(rows=np.arange(0, ROWS, 3))
    play(batches, 5)


def test_playouts(game):
    source = cardenvs.batch(game.id, ROWS, seed=1)
    source.reset()
    states, actions = source.states(), source.random_actions()
    batches = pair(game, controllers=[Script.GREEDY])
    for batch in batches:
        batch.play_out(states, states["seat"], actions)
    assert_same(*batches)
    assert batches[0].results.share.any()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_goes_on_from_the_same_games(game, duplicate):
    cpu, gpu = started(pair(game))
    play([cpu, gpu], 5)
    play([duplicate(cpu), duplicate(gpu)], 5)
    play([cpu, gpu], 5)


@pytest.mark.parametrize("wrong", ["pass", -1, 192, 2**62])
def test_one_illegal_action_raises_and_no_game_moves(game, wrong):
    cpu, gpu = started(pair(game))
    cpu.random_actions()
    actions = gpu.random_actions().clone()
    actions[140] = game.pass_action if wrong == "pass" else wrong
    with pytest.raises(cardenvs.IllegalActionError, match=r"game 140: .* the legal ones are"):
        gpu.step(actions)
    assert_same(cpu, gpu)
    play([cpu, gpu], 3)


@pytest.mark.parametrize(
    "convert", [np.array, np.ndarray.tolist, torch.tensor, lambda a: torch.tensor(a).byte()]
)
def test_actions_may_come_from_the_host(game, convert):
    cpu, gpu = started(pair(game))
    actions = cpu.random_actions()
    for batch in (cpu, gpu):
        batch.step(convert(actions))
    assert_same(cpu, gpu)


def test_actions_of_the_wrong_shape_or_type_are_refused(game):
    cpu, gpu = started(pair(game))
    actions = gpu.output.action_mask.argmax(1)
    for wrong in (
        actions[1:],
        actions[:, None],
        actions.float(),
        actions.bool(),
        None,
        [1.0] * ROWS,
    ):
        with refused(f"actions must be {ROWS} whole numbers"):
            gpu.step(wrong)
    assert_same(cpu, gpu)
