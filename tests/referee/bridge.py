"""Plays one game on the engine and under a referee at once, and compares them at every move."""

from collections import deque

import pytest

from cardenvs.core.game import Event


class Bridge:
    """A game's subclass translates cards and moves, and answers as the referee's `chance`."""

    moves: list  # the referee's form of each action
    chance_kinds: set  # the events that the referee must ask about, each once and in order

    def __init__(self, match):
        self.match = match
        self.kinds_seen = set()
        self._action_of = {move: action for action, move in enumerate(self.moves)}
        self._untold = deque()
        # Views, because looking a field up at every move would take most of the time.
        self._legal, self._hands = match.states["legal"][0], match.states["hands"][0]
        self._events, self._event_count = match.states["events"][0], match.states["event_count"]
        self._agreed_hands = [None] * match.options.players
        self._listen()
        self.referee = self.new_referee()

    def new_referee(self):
        raise NotImplementedError

    def cards(self, bits):
        """An engine's set of cards as a list of the referee's."""
        raise NotImplementedError

    def hands(self):
        return [self.cards(bits) for bits in self._hands[: self.match.options.players].tolist()]

    def peek(self):
        return Event(*self._untold[0]) if self._untold else Event(None, None, None)

    def told(self, *kinds, seat=None):
        """The next thing that chance did, which the referee expects to be of this kind."""
        event = self.peek()
        assert event.kind in kinds, f"the referee expects {kinds}, and the engine had {event}"
        assert seat in (None, event.seat), f"the referee expects seat {seat} in {event}"
        self._untold.popleft()
        return event

    def play(self, choose):
        """Play to the end, with moves from `choose(legal actions)`."""
        match, referee = self.match, self.referee
        while not referee.over:
            self._compare_cards()
            assert not match.over, "only the engine's game is over"
            assert match.seat == referee.seat, "the seats to act differ"
            action = choose(self._agreed_legal_actions())
            match.step(action)
            self._listen()
            referee.play(self.moves[action])
        self._compare_cards()
        assert set(match.winners) == referee.winners, "the winners differ"
        assert match.collect_rewards() == pytest.approx(referee.rewards()), "the rewards differ"

    def is_chance(self, kind, seat):
        """Whether an event of one of `chance_kinds` was left to chance in this game."""
        return True

    def _listen(self):
        for event in self._events[: self._event_count[0]].tolist():
            kind = event[0]
            self.kinds_seen.add(kind)
            if kind in self.chance_kinds and self.is_chance(kind, event[1]):
                self._untold.append(event)

    def _agreed_legal_actions(self):
        legal = sorted(map(self._action_of.__getitem__, self.referee.legal_moves()))
        if sum([1 << action for action in legal]) != int.from_bytes(self._legal, "little"):
            engine = {self.moves[action] for action in self.match.legal_actions()}
            pytest.fail(f"the legal moves differ in {engine ^ self.referee.legal_moves()}")
        return legal

    def _compare_cards(self):
        assert not self._untold, f"the referee never asked about {self.peek()}"
        hands = self._hands.tolist()
        for seat, hand in enumerate(self.referee.hands):
            if (hands[seat], hand) != self._agreed_hands[seat]:
                assert sorted(self.cards(hands[seat])) == sorted(hand), "the hands differ"
                self._agreed_hands[seat] = hands[seat], hand.copy()
