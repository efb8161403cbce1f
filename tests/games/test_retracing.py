"""Taking a history's events back leads to the positions in which the moves were chosen."""

import numpy as np
import pytest

from cardenvs.core.actions import NO_ACTION, is_legal
from cardenvs.core.history import FIRST_EVENT, TOO_FAR_BACK, last_entries
from cardenvs.core.state import copied
from cardenvs.engine import steps
from cardenvs.engine.interpreter import interpreted
from cardenvs.games import BUILT_IN_GAMES
from tests.variety import positions, varied_game

# What follows from the history alone, and so must come out as it was.
PUBLIC = {
    "zoomout": ["seat", "phase", "top", "discards", "direction", "rules"],
    "animal_rummy": ["seat", "phase", "top", "buried", "turns"],
}


def retraced(match, seat):
    """The decisions from the last one back, each with the state in which it was made."""
    history, states = last_entries(match.history(seat), 64), copied(match.states)
    for entry in np.flatnonzero(history[:, 0] >= FIRST_EVENT)[::-1].tolist():
        action = interpreted(match.game.kernels.take_back)(states[0], seat, history, entry)
        if action == TOO_FAR_BACK:
            return
        if action != NO_ACTION and states["seat"][0] != seat:
            yield int(action), copied(states)[0]


@pytest.mark.parametrize("game", BUILT_IN_GAMES, ids=repr)
def test_the_others_decisions_come_back_with_what_could_be_seen(game):
    kinds, fits = set(), []
    for number in range(1, 16):
        match, choose = varied_game(game, number)
        past = []
        for _ in positions(match, choose):
            past.append(copied(match.states)[0])
            if len(past) % 9 or len(past) > 120 or match.over:
                continue
            seat, made = match.seat, list(zip(match.actions, past, strict=False))[::-1]
            earlier = iter(made)
            for action, state in retraced(match, seat):
                kinds.add(kind := game.actions.locate(action)[0].name)
                if kind == "hold back":  # a history cannot tell that it was asked
                    continue
                real = next(was for did, was in earlier if did == action and was["seat"] != seat)
                if state["recycled"] != real["recycled"]:  # its draw had the pile reshuffled
                    continue
                for field in PUBLIC[game.name]:
                    assert np.array_equal(state[field], real[field]), (number, len(past), field)
                sizes = (np.bitwise_count(each["hands"]) for each in (state, real))
                interpreted(steps.update_legal)(game, state)
                fits.append(np.array_equal(*sizes) and is_legal(state["legal"], action))
    assert np.mean(fits) > 0.85  # which card was drawn when is a guess
    expected = {"zoomout": {"play", "draw", "declare", "announce", "hold back"}}
    assert kinds == expected.get(game.name, {"draw", "take", "discard"})


@pytest.mark.parametrize("game", BUILT_IN_GAMES, ids=repr)
def test_a_made_up_history_reads_nothing_out_of_bounds(game):
    """The interpreter raises where compiled code would not."""
    rng, undone = np.random.default_rng(0), 0
    match, choose = varied_game(game, 2)
    for _ in zip(range(60), positions(match, choose), strict=False):
        history, states = last_entries(match.history(0), 12), copied(match.states)
        forged = rng.random(history.shape) < 0.2
        history[forged] = rng.choice([*range(64), 135, 136, 254, 255], forged.sum())
        for entry in range(11, -1, -1):
            action = interpreted(game.kernels.take_back)(states[0], 0, history, entry)
            assert TOO_FAR_BACK <= action < game.actions.size
            assert states["seat"][0] < match.options.players
            undone += action >= 0
    assert undone > 30
