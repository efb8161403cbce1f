"""Beyond the suite of `check_game`: what holds for the deals and the saves of a card game."""

import json
import random

import cardenvs
from tests.games.choices import assert_uniform, choices
from tests.variety import positions, sample_positions, varied_game


def test_the_random_bot_is_uniform_over_the_legal_actions(game):
    for match in sample_positions(game, 40):
        assert_uniform(choices(match, "random"), set(map(match.action_name, match.legal_actions())))


def test_a_forfeit_gives_the_win_to_the_others_and_is_saved(game):
    match = cardenvs.match(game.name, seed=0, players=3)
    loser = match.seat
    match.forfeit()
    for ended in (cardenvs.restore(match.save()), cardenvs.restore(match.save().encode()), match):
        assert ended.over
        assert ended.collect_rewards() == [-0.5 if seat == loser else 0.25 for seat in range(3)]


def test_a_save_names_its_format_and_its_env_version(game):
    saved = json.loads(cardenvs.match(game.name).save())
    assert (saved["format"], saved["version"], saved["env"]) == ("cardenvs-match", 1, game.id)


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
