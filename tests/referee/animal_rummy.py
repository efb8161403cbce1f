"""The referee for Animal Rummy. A card is (animal, color), and a move is a tuple."""

from tests.referee.base import Referee

# Each way to lay a card, with the part of the card that its set has in common.
LAYS = {"lay_animal": 0, "lay_color": 1}
SET_SIZE = 3
TURNS_EACH = 100


class RummyReferee(Referee):
    """One game, dealt on construction and advanced by `play`.

    `chance` answers `first_player()`, `deal()` and `draw(seat)`.
    """

    def __init__(self, chance, players=2, deck=(8, 6), first_player=None):
        self.chance = chance
        self.players = players
        first = chance.first_player() if first_player is None else first_player
        assert first in range(players), f"no seat {first}"
        self._deal(*deck)
        # For each seat, the laid cards by (way of laying, animal or color).
        self.sets = [{} for _ in range(players)]
        self._start(self._game(first))

    def _deal(self, animals, colors):
        hands, turned_up = self.chance.deal()
        self.hands = [list(hand) for hand in hands]
        size = 7 if self.players <= 4 else 6
        assert [len(hand) for hand in self.hands] == [size] * self.players, f"dealt {hands}"
        self.pile = [(animal, color) for animal in range(animals) for color in range(colors)]
        for hand in [*self.hands, [turned_up]]:
            for card in hand:
                self._take_from_pile(card)
        self.discards = [turned_up]

    def _game(self, first):
        for turn in range(TURNS_EACH * self.players):
            seat = (first + turn) % self.players
            yield from self._turn(seat)
            if not self.hands[seat]:
                break
        # An empty hand is the smallest, so this covers going out as well as the turn cap.
        fewest = min(len(hand) for hand in self.hands)
        self.winners = {seat for seat, hand in enumerate(self.hands) if len(hand) == fewest}
        self.over = True
        yield None, ()

    def _turn(self, seat):
        hand = self.hands[seat]
        move = yield seat, {("draw",), ("take",)}
        hand.append(self._draw(seat) if move == ("draw",) else self.discards.pop())
        while hand:
            use, card = yield seat, self._lays(seat) | {("discard", card) for card in hand}
            if use == "discard":
                hand.remove(card)
                self.discards.append(card)
                return
            yield from self._lay(seat, use, card)

    def _lays(self, seat):
        """Every move that adds to one of the seat's sets or opens a new one."""
        hand, sets = self.hands[seat], self.sets[seat]
        moves = set()
        for use, part in LAYS.items():
            groups = [card[part] for card in hand]
            for card in hand:
                if (use, card[part]) in sets or groups.count(card[part]) >= SET_SIZE:
                    moves.add((use, card))
        return moves

    def _lay(self, seat, use, card):
        """Lays the card, then insists on more of its group until the set is big enough."""
        hand, part = self.hands[seat], LAYS[use]
        group = card[part]
        laid = self.sets[seat].setdefault((use, group), [])
        while True:
            hand.remove(card)
            laid.append(card)
            if len(laid) >= SET_SIZE:
                return
            _, card = yield seat, {(use, held) for held in hand if held[part] == group}

    def _draw(self, seat):
        # Each turn gives back the card that it took, so the two piles never run out together.
        if not self.pile:
            self.pile, self.discards = self.discards[:-1], self.discards[-1:]
        card = self.chance.draw(seat)
        self._take_from_pile(card)
        return card

    def _take_from_pile(self, card):
        # The pile's order is never known here: only `chance` can say what was on top.
        assert card in self.pile, f"{card!r} is not in the draw pile"
        self.pile.remove(card)
