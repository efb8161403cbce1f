"""`check_game` finds features that would mislead the kernels. They run as plain Python here."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from cardenvs.checks import features as checks
from cardenvs.core.features import FeatureLayout, Features, add_action, add_token, number
from cardenvs.engine.interpreter import interpreted
from cardenvs.games.animal_rummy import GAME

LAYOUT = FeatureLayout(GAME.actions, per_action=1)
TABLE = LAYOUT.pool("table", most=2, size=1)
WHICH = LAYOUT.feature("action", "The action", action=GAME.actions.size)


def position(row, record):
    add_token(record, TABLE, [number(WHICH, 0)])


def action(row, view, chosen, record):
    add_action(record, LAYOUT.actions, chosen, [number(WHICH, chosen)])


@pytest.fixture
def check(monkeypatch):
    monkeypatch.setattr(checks, "compiled", lambda game, f: interpreted(functools.partial(f, game)))
    row, mask = np.zeros(GAME.observation.size, np.int8), np.zeros(GAME.actions.size, np.int8)
    mask[[0, 5]] = 1
    return lambda *kernels: checks.check_features(
        replace(GAME, features=Features(LAYOUT, *kernels)), row, mask
    )


@pytest.mark.parametrize(
    ("kernels", "fault"),
    [
        ((position, lambda *_: None), "once"),
        ((position, lambda *given: [action(*given), action(*given)]), "once"),
        ((position, lambda row, view, chosen, record: action(row, view, 999, record)), "once"),
        ((position, lambda row, view, chosen, record: position(row, record)), "only tokens"),
        ((lambda row, record: action(row, None, 0, record), action), "only tokens"),
        ((lambda row, record: add_token(record, TABLE, [LAYOUT.count]), action), "no declared"),
    ],
)
def test_faulty_features_are_found(check, kernels, fault):
    check(position, action)
    with pytest.raises(AssertionError, match=fault):
        check(*kernels)
