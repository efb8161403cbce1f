"""What holds for the state of every game: its cards, its chance, its size and its copies."""

import copy
import json
import pickle
import random

import pytest

import cardenvs
from cardenvs.core.state import MAX_EVENTS
from tests.games.choices import assert_uniform, choices
from tests.games.inspection import check_cards_are_conserved
from tests.variety import PLAYER_COUNTS, play_out, positions, sample_positions, varied_game


def course(match, seed=0):
    """All that happens in the rest of the match, under seeded random moves."""
    rng = random.Random(seed)
    return [
        (now.seat, now.events, now.full_state().tobytes()) for now in positions(match, rng.choice)
    ]


def test_no_card_is_lost_or_doubled(game):
    for match in sample_positions(game):
        check_cards_are_conserved(match)
    for number in range(1, 20):
        for match in positions(*varied_game(game, number)):
            check_cards_are_conserved(match)


def test_a_state_is_at_most_a_kilobyte(game):
    assert game.record_type.itemsize <= 1024


def test_there_is_always_a_legal_action_and_only_pass_at_the_end(game):
    for match in sample_positions(game):
        legal = match.legal_actions()
        assert legal == [game.pass_action] if match.over else legal
        assert match.observe(match.seat)[1].nonzero()[0].tolist() == legal
        assert len(match.events) < MAX_EVENTS


def test_every_action_has_a_name_of_its_own(game):
    names = set(map(cardenvs.match(game.name).action_name, range(game.actions.size)))
    assert len(names) == game.actions.size


def test_the_random_bot_is_uniform_over_the_legal_actions(game):
    for match in sample_positions(game, 40):
        assert_uniform(choices(match, "random"), set(map(match.action_name, match.legal_actions())))


@pytest.mark.parametrize(
    "duplicate",
    [
        lambda match: match.clone(),
        lambda match: cardenvs.restore(match.save()),
        lambda match: cardenvs.restore(match.save().encode()),
        copy.deepcopy,
        lambda match: pickle.loads(pickle.dumps(match)),
    ],
    ids=["clone", "save", "save as bytes", "deepcopy", "pickle"],
)
def test_a_copy_is_independent_and_has_the_same_future(game, duplicate):
    for match in sample_positions(game, 101):
        before = match.states.copy(), match.save()
        future = course(duplicate(match))
        assert (match.states, match.save()) == before
        assert course(match) == future


def test_a_forfeit_gives_the_win_to_the_others_and_is_saved(game):
    match = cardenvs.match(game.name, seed=0, players=3)
    loser = match.seat
    match.forfeit()
    for ended in (cardenvs.restore(match.save()), match):
        assert ended.over
        assert ended.collect_rewards() == [-0.5 if seat == loser else 0.25 for seat in range(3)]


def test_a_save_names_its_format_and_its_env_version(game):
    saved = json.loads(cardenvs.match(game.name).save())
    assert (saved["format"], saved["version"], saved["env"]) == ("cardenvs-match", 1, game.id)


def test_a_deal_depends_on_the_seed_and_the_index_and_not_on_the_game_before(game):
    for number in range(1, 16):
        used, fresh = play_out(varied_game(game, number)[0]), varied_game(game, number)[0]
        used.collect_rewards()
        used.redeal(seed=7, index=3)
        fresh.redeal(seed=7, index=3)
        assert course(used) == course(fresh)
        assert used.collect_rewards() == fresh.collect_rewards()


def test_seeds_and_indices_all_give_different_deals(game):
    match, deals = cardenvs.match(game.name), set()
    for seed in (0, 1, 2, 3, 2**32, 2**63, 2**64 - 1):
        for index in (0, 1, 2, 3, 2**64 - 1):
            match.redeal(seed, index)
            deals.add(match.states["hands"].tobytes())
    assert len(deals) == 35


def test_every_round_is_dealt_the_same_whatever_was_played_before(game):
    def deals(match, seed):
        return [
            (now.states["hands"].tobytes(), now.states["draw_pile"].tobytes())
            for now in positions(match, random.Random(seed).choice)
            if any(event.kind.name == "DEALT" for event in now.events)
        ]

    for number in range(1, 16):
        match = varied_game(game, number)[0]
        first, second = deals(match.clone(), seed=1), deals(match, seed=2)
        assert first == second
        assert len(set(first)) == len(first) > 0


@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_the_result_is_paid_once_at_the_end_by_share_of_the_win(game, players):
    match = cardenvs.match(game.name, seed=players, players=players)
    *early, last = [now.collect_rewards() for now in positions(match, random.Random(0).choice)]
    shares = [(seat in match.winners) / len(match.winners) for seat in range(players)]
    assert not any(map(any, early))
    assert last == pytest.approx([(players * share - 1) / (players - 1) for share in shares])
    assert match.collect_rewards() == pytest.approx([0] * players, abs=1e-6)
