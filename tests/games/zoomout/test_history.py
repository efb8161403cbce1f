"""What only ZOOMout can hide from a history, or lose from one: races, swaps and passes."""

from collections import Counter

import numpy as np

import cardenvs
from cardenvs.core.history import UNSEEN
from cardenvs.games.zoomout import GAME, actions
from cardenvs.games.zoomout.cards import FACE_OF, ODD_NUMBERS, ZOOM
from cardenvs.games.zoomout.vocabulary import Effect
from tests.variety import positions, varied_game


def test_a_card_held_back_in_a_race_looks_like_a_card_that_nobody_has():
    deals = (cardenvs.match("zoomout", seed=seed, players=4) for seed in range(100))
    match = next(each for each in deals if actions.PLAY + ZOOM in each.legal_actions())
    seat, histories, counts = match.seat, set(), set()
    for world in range(40):
        twin = match.resample(seat, seed=world)
        twin.step(actions.PLAY + ZOOM)
        while actions.HOLD_BACK in twin.legal_actions():
            twin.step(actions.HOLD_BACK)
        histories.add(twin.history(seat))
        counts.add(len(twin.actions))
    assert len(counts) >= 3  # of seats that held back
    assert len(histories) == 1


def test_a_very_long_game_is_told_the_same_at_once_as_move_by_move():
    swaps = [{"trigger": suit, "effect": "swap"} for suit in ("red", "green", "blue")]
    match, choose = varied_game(GAME, 0, rules=swaps, rounds=100)
    unasked = match.clone()
    for _ in positions(match, choose):
        if len(match.actions) % 50 == 0:
            match.history(0)
    for action in match.actions:
        unasked.step(action)
    assert unasked.history(0) == match.history(0)
    assert len(match.history(0)) > 20_000


class Table:
    """The cards as a seat knows them, from its history alone. `known[0]` is its own hand."""

    def __init__(self, players):
        self.players, self.drawer = players, None

    def read(self, kind, place, value):
        card = Counter([] if value == UNSEEN else [value])
        drawer, self.drawer = self.drawer, place if kind.name == "DREW" else None
        match kind.name:
            case "PLAYED" if place and place == drawer:  # the card that it has just drawn
                self.sizes[place] -= 1
            case "DEALT":
                self.known = [Counter() for _ in range(self.players)]
                self.sizes, self.passed = np.full(self.players, 5), []
            case "CARD_DEALT":
                self.known[0] += card
            case "DREW" | "TOOK":
                self.known[place] += card
                self.sizes[place] += 1
            case "PLAYED" | "RACED":
                self.known[place] -= card
                self.sizes[place] -= 1
            case "SWAPPED":
                self.pass_on(lambda face: True, self.sizes, 1 if value == Effect.SWAP else -1)
            case "PASSED_ODD_CARDS":
                self.passed = [*self.passed[:place], value]
                if place == self.players - 1:
                    self.pass_on(lambda face: ODD_NUMBERS >> face & 1, self.passed, -1)
            case "CARD_RECEIVED":
                self.known[0] += card

    def pass_on(self, moves, counts, way):
        moving = [Counter(filter(moves, hand.elements())) for hand in self.known]
        for place in range(self.players):
            self.known[place] -= moving[place]
            if place:
                self.known[place] += moving[(place - way) % self.players]
        self.sizes = self.sizes - counts + np.roll(counts, way)


def faces(flags):
    return Counter(FACE_OF[np.flatnonzero(flags)].tolist())


def test_the_hands_in_every_observation_can_be_told_from_the_history():
    swaps = [{"trigger": suit, "effect": "swap"} for suit in ("red", "green", "5", "OO")]
    swaps += [{"trigger": "red", "effect": each} for each in ("swap_right", "others_draw")]
    most_swaps = 0
    for number in range(1, 11):
        match, choose = varied_game(GAME, number, rules=swaps, rounds=3)
        players, seat, read = match.options.players, number % 2, 0
        table = Table(players)
        for _ in positions(match, choose):
            news = match.history(seat)[read:]
            read += len(news)
            for entry in news:
                table.read(*entry)
            most_swaps = max(most_swaps, sum(entry.kind.name == "SWAPPED" for entry in news))
            seen = GAME.observation.decode(match.observe(seat)[0])
            assert table.known == [faces(seen["hand"]), *map(faces, seen["known"][: players - 1])]
            assert table.sizes.tolist() == seen["hand_sizes"][:players].tolist()
    assert most_swaps >= 2  # in one action, so that a hand was held only in passing
