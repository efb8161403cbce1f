"""A resampled match is a real position that agrees with one seat's view, and knows no more."""

from itertools import zip_longest

import numpy as np

from cardenvs.bots.loading import resolve_bot
from cardenvs.checks.sample import Sample, expect, play_out, restored, seen
from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.match import Match
from cardenvs.views.prose import describe


def checked_resample(sample: Sample, match: Match, seat: int, seed: int) -> Match:
    try:
        guess = match.resample(seat, seed)
    except CardEnvsError:
        fault = f"determinize gives seat {seat} another observation, or is_playable refuses it"
        expect(False, fault, match)
    expect(seen(guess, seat) == seen(match, seat), f"seat {seat} has other legal actions", match)
    expect(guess.winners == match.winners, "it has other winners", match)
    sample.check_invariant(guess)
    return guess


def a_resample_looks_the_same(sample: Sample) -> None:
    for number, match in enumerate(sample.positions()):
        for seat in range(match.options.players):
            checked_resample(sample, match, seat, number)


def a_resample_is_described_in_the_same_words(sample: Sample) -> None:
    """The second seat resamples the first one's guess, in which its own history tells nothing."""
    for number, match in enumerate(sample.positions(7)):
        for seat in (number % match.options.players, (number + 1) % match.options.players):
            guess = match.resample(seat, number)
            for before, after in zip_longest(_description(match, seat), _description(guess, seat)):
                expect(before == after, f"seat {seat} is told {after!r} for {before!r}", match)
            match = guess


def _description(match: Match, seat: int) -> list[object]:
    """The story is told from the history alone, which is much quicker to compare."""
    history = match.history(seat) if match.game.has_history else ()
    return [*history, *describe(match, seat, (), is_cut=False).splitlines()]


def a_resample_deals_what_is_hidden_anew(sample: Sample) -> None:
    def varies(match: Match, seat: int) -> bool:
        states = (match.resample(seat, seed).full_state(seat).tobytes() for seed in range(4))
        return len(set(states)) > 1

    fault = "it is always the same, so observe shows it or determinize ignores state.key"
    expect(not sample.game.hidden.size or any(varies(*view) for view in sample.views()), fault)


def a_resample_can_be_played_to_the_end_and_saved(sample: Sample) -> None:
    for number, match in enumerate(sample.positions(17)):
        guess = play_out(match.resample(number % match.options.players, seed=number))
        sample.check_invariant(guess)
        again = restored(sample.game, guess.save())
        expect(again.states == guess.states, "its save gives another state", guess)
        total = np.sum(guess.collect_rewards())
        expect(abs(total) <= 1e-6, f"its rewards add up to {total}", guess)


def a_forfeited_match_resamples_as_a_finished_one(sample: Sample) -> None:
    for match, _ in sample.games(5):
        if not match.over:
            match.forfeit()
        for seat in range(match.options.players):
            legal = checked_resample(sample, match, seat, 0).legal_actions()
            expect(legal == [sample.game.pass_action], f"{legal} are legal", match)


def the_bots_choose_legal_actions(sample: Sample) -> None:
    for name, step in (("greedy", 3), ("expert", 3), ("search@4", 17)):
        for match in sample.positions(step):
            observation, mask = match.observe(match.seat)
            action = resolve_bot(name, sample.game, match.options, 0).act(observation, mask)
            expect(action in match.legal_actions(), f"{name} chooses {action}", match)
