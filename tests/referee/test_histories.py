"""A history has the cards and the secrets that the referee showed that seat, and no others."""

import functools

import pytest

from tests.referee import bridge_animal_rummy, bridge_zoomout
from tests.referee.animal_rummy import RummyReferee
from tests.referee.test_agreement import BRIDGES
from tests.referee.zoomout import ZoomOutReferee
from tests.variety import varied_game

UNSEEN = 255


class Watched:
    """Makes a referee write down what each seat is shown: (what, place from that seat, detail)."""

    def __init__(self, chance, players, *args, **keywords):
        self.shown = [[] for _ in range(players)]
        super().__init__(chance, players, *args, **keywords)

    def show_all(self, what, seat, card, face_down=False):
        for observer, shown in enumerate(self.shown):
            is_hidden = face_down and observer != seat
            shown.append((what, (seat - observer) % self.players, None if is_hidden else card))

    def show_cards(self, observer, what, place, cards):
        in_order = sorted(cards, key=self.chance.number_of)
        self.shown[observer] += [(what, place % self.players, card) for card in in_order]

    def play(self, move):
        self.shown[self.seat].append(("OWN_ACTION", 0, move))
        self.watch(move)
        super().play(move)
        if "hold back" in self._legal:
            self.shown[self.seat].append(("ASKED", 0, 0))

    def _deal(self, *deck):
        super()._deal(*deck)
        for seat, hand in enumerate(self.hands):
            self.show_cards(seat, "CARD_DEALT", 0, hand)

    def _draw(self, seat):
        if card := super()._draw(seat):
            self.show_all("DREW", seat, card, face_down=True)
        return card


class WatchedRummy(Watched, RummyReferee):
    def watch(self, move):
        if move == ("take",):
            self.show_all("TOOK_OPENLY", self.seat, self.discards[-1])
        elif len(move) == 2:
            self.show_all("PLAYED", self.seat, move[1])


class WatchedZoomOut(Watched, ZoomOutReferee):
    def watch(self, move):
        if move == "hold back":
            self.shown[self.seat].append(("HELD_BACK", 0, 0))

    def _shed(self, seat, card):
        self.show_all("PLAYED", seat, card)
        return super()._shed(seat, card)

    def _passed(self, bundles, way):
        received = super()._passed(bundles, way)
        for seat in range(self.players):
            self.show_cards(seat, "CARD_GIVEN", way, bundles[seat])
            self.show_cards(seat, "CARD_RECEIVED", -way, received[seat])
        return received

    def _forgets(self, seat, duty):
        if forgot := super()._forgets(seat, duty):
            self.shown[seat].append(("FORGOT", 0, ["shout", "stunt"].index(duty)))
        return forgot


# The kinds that name a card, as the watched referees call them.
OWN_CARDS = {name: name for name in ("CARD_DEALT", "CARD_GIVEN", "CARD_RECEIVED", "DREW")}
CARDS = {
    "zoomout": OWN_CARDS | {"TOOK": "DREW", "PLAYED": "PLAYED", "RACED": "PLAYED"},
    "animal_rummy": OWN_CARDS
    | {"TOOK": "TOOK_OPENLY"}
    | dict.fromkeys(("DISCARDED", "LAID_BY_ANIMAL", "LAID_BY_COLOR"), "PLAYED"),
}
SECRETS = {"ASKED", "HELD_BACK", "FORGOT"}
NAMING_A_SEAT = {"CAUGHT", "ACCUSED_FALSELY", "APPOINTED"}


def told(bridge, seat):
    """A history's cards and secrets in the referee's words, and the rest by seat number."""
    match, cards = bridge.match, CARDS[bridge.match.game.name]
    personal, public = [], []
    for kind, place, value in match.history(seat):
        if kind.name in cards:
            card = None if value == UNSEEN else bridge.cards(1 << value)[0]
            personal.append((cards[kind.name], place, card))
        elif kind.name == "OWN_ACTION":
            personal.append((kind.name, place, bridge.moves[value]))
        elif kind.name in SECRETS:
            personal.append((kind.name, place, value))
        else:
            named = (seat + value) % match.options.players if kind.name in NAMING_A_SEAT else value
            public.append((kind.name, (seat + place) % match.options.players, named))
    return personal, public


def check_games(game, numbers, monkeypatch):
    """Returns the kinds that occurred."""
    monkeypatch.setattr(bridge_zoomout, "ZoomOutReferee", WatchedZoomOut)
    monkeypatch.setattr(bridge_animal_rummy, "RummyReferee", WatchedRummy)

    class Numbering(BRIDGES[game.name]):
        @functools.cached_property
        def number_of(self):
            return self.cards(2 ** game.observation.fields["hand"].width - 1).index

    kinds = set()
    for number in numbers:
        match, choose = varied_game(game, number)
        bridge = Numbering(match)
        bridge.play(choose)
        views = [told(bridge, seat) for seat in range(match.options.players)]
        for seat, (personal, public) in enumerate(views):
            assert personal == bridge.referee.shown[seat], f"game {number}, seat {seat}"
            # A pass is told from the observer on, so only its order may differ.
            assert sorted(public) == sorted(views[0][1]), f"game {number}, seat {seat}"
            assert without_passes(public) == without_passes(views[0][1])
            kinds |= {entry.kind.name for entry in match.history(seat)}
    return kinds


def without_passes(entries):
    return [entry for entry in entries if entry[0] != "PASSED_ODD_CARDS"]


def test_each_seat_is_told_just_what_the_referee_showed_it(game, monkeypatch):
    kinds = check_games(game, range(1, 30), monkeypatch)
    assert game.name != "zoomout" or kinds >= SECRETS | set(CARDS["zoomout"])


@pytest.mark.slow
def test_so_it_is_in_games_that_reach_every_kind_of_entry(game, monkeypatch):
    absent = {kind.name for kind in game.history_kinds} - check_games(game, range(600), monkeypatch)
    exchanges = {"CARD_GIVEN", "CARD_RECEIVED"} if game.name == "animal_rummy" else set()
    assert absent == {"FORFEIT", "RESAMPLED"} | exchanges
