"""A game's declaration, its rules and its chance."""

import copy
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from cardenvs.checks.sample import Sample, expect, play_out, positions, restored
from cardenvs.core.game import Game
from cardenvs.core.state import MAX_EVENTS
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.match import Match

_MOST_BYTES = 1024


def a_state_is_at_most_a_kilobyte(sample: Sample) -> None:
    size = sample.game.record_type.itemsize
    expect(size <= _MOST_BYTES, f"it has {size:,} bytes")


def every_action_has_a_name_of_its_own(sample: Sample) -> None:
    match = sample.deal(0)[0]
    names = list(map(match.action_name, range(sample.game.actions.size)))
    for name in names:
        expect(names.count(name) == 1, f"several are called {name!r}")


def every_game_ends_and_then_only_pass_is_legal(sample: Sample) -> None:
    game = sample.game
    for match in sample.positions():
        legal, seats = match.legal_actions(), range(match.options.players)
        expect(match.seat in seats, f"seat {match.seat} is to act", match)
        expect(set(match.winners) <= set(seats), f"the winners are {match.winners}", match)
        expect(set(legal) <= set(range(game.actions.size)), f"{legal} are legal", match)
        expect(not match.over or legal == [game.pass_action], f"{legal} are legal", match)
        expect(len(match.events) < MAX_EVENTS, "an action has too many events", match)


def every_real_position_is_playable(sample: Sample) -> None:
    is_playable = compiled(sample.game, _is_playable)
    for match in sample.positions():
        expect(is_playable(match.states), "is_playable refuses it", match)
        sample.check_invariant(match)
    for game in sample.games(19):
        for match in positions(*game):
            sample.check_invariant(match)


def _is_playable(game: Game, states: Any) -> bool:
    return bool(game.kernels.is_playable(states[0]))


def a_copy_is_independent_and_has_the_same_future(sample: Sample) -> None:
    duplicates: dict[str, Callable[[Match], Match]] = {
        "clone": Match.clone,
        "save": lambda match: restored(sample.game, match.save()),
        "deep copy": copy.deepcopy,
        "pickle": lambda match: pickle.loads(pickle.dumps(match)),
    }
    for match in sample.positions(101):
        before = match.states.copy(), match.save()
        futures = {name: _course(duplicate(match)) for name, duplicate in duplicates.items()}
        expect((match.states, match.save()) == before, "a copy changed its original", match)
        future = _course(match)
        for name, its_future in futures.items():
            expect(its_future == future, f"a {name} went another way", match)


def a_deal_does_not_depend_on_the_game_before(sample: Sample) -> None:
    for fresh, _ in sample.games(15):
        used = play_out(fresh.clone())
        used.collect_rewards()
        used.redeal(seed=7, index=3)
        fresh.redeal(seed=7, index=3)
        is_the_same = _course(used) == _course(fresh)
        expect(is_the_same, "start leaves a field as the last game had it", used)
        expect(used.collect_rewards() == fresh.collect_rewards(), "the rewards differ", used)


def the_rewards_add_up_to_the_share_of_the_win(sample: Sample) -> None:
    for game in sample.games(5):
        match, players = game[0], game[0].options.players
        rewards = np.array([now.collect_rewards() for now in positions(*game)])
        shares = np.isin(range(players), match.winners) / len(match.winners)
        result, total = (players * shares - 1) / (players - 1), rewards.sum(axis=0)
        expect(np.allclose(total, result, atol=1e-5), f"they add up to {total}", match)
        expect(match.options.shaping or not rewards[:-1].any(), "some came early", match)
        expect(np.allclose(match.collect_rewards(), 0, atol=1e-6), "they came twice", match)


def _course(match: Match) -> list[Any]:
    """All that happens in the rest of the match, under seeded random moves."""
    rest = positions(match, random.Random(0).choice)
    return [(now.seat, now.events, now.full_state().tobytes()) for now in rest]
