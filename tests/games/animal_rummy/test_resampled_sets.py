"""An observation does not say which set a laid card is in, but everyone at the table sees it."""

import json

import numpy as np
import pytest

import cardenvs
from tests.refusals import refused


def crossed_sets(seed=0, swapped=False):
    """The seats could swap their red and blue cats and dogs, and no observation would change."""
    one, other = ("dog", "cat") if swapped else ("cat", "dog")
    sets = {
        0: [f"red {one}, red pig, red fish", f"blue {other}, blue pig, blue fish"],
        1: [f"{first} {a}, green {a}, yellow {a}" for first, a in (("blue", one), ("red", other))],
    }
    return cardenvs.position("animal_rummy", sets=sets, seed=seed)


def sets_of(match):
    return match.states["laid_by"].tolist(), match.states["laid_by_color"].tolist()


@pytest.mark.parametrize("players", [2, 4, 6])
def test_a_resample_leaves_each_laid_card_in_its_set(players):
    bot = cardenvs.load_bot("greedy", "animal_rummy", seed=0)
    for seed in range(6):
        match = cardenvs.match("animal_rummy", players=players, seed=seed)
        while not match.over:
            match.step(bot.act(*match.observe(match.seat)))
            assert sets_of(match.resample(seed % players, seed)) == sets_of(match)


def test_so_does_another_seats_resample_of_that_and_its_save():
    match, versions = crossed_sets(), set()
    for seed in range(8):
        guess = match.resample(0, seed).resample(1, seed)
        assert sets_of(guess) == sets_of(cardenvs.restore(guess.save())) == sets_of(match)
        versions.add(json.loads(guess.save())["version"])
    assert versions == {2, 4}


def test_a_save_cannot_lay_a_card_where_no_set_takes_it():
    guess = crossed_sets().resample(0, seed=0)
    saved = json.loads(guess.save())
    owners = [(13, 0), (14, 1), (13, 255), (255, 0)]
    saved["origin"]["face_up"] = [[*each, card] for each in owners for card in (*range(49), 255)]
    with refused("version 2 has no face_up"):
        cardenvs.restore(json.dumps(saved))
    forged = cardenvs.restore(json.dumps(saved | {"version": 4}))
    assert forged.describe(0).count(" set: ") == 4
    assert np.bitwise_count(forged.states["laid_by"]).sum() == 12


@pytest.mark.parametrize("seed", range(8))
def test_without_a_history_each_seat_still_has_as_many_laid_cards(seed):
    saved = json.loads(crossed_sets().resample(0, seed).save())
    del saved["origin"]["history"]
    laid = cardenvs.restore(json.dumps(saved)).states["laid_by"][0, :2]
    assert np.bitwise_count(laid).tolist() == [6, 6]
