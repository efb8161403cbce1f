"""The referee for ZOOMout!. Cards and moves are strings such as "red 7" and "play red 7"."""

from tests.referee.base import Referee

NUMBERS = ["2", "3", "4", "5", "6", "7", "8", "9", "10"]
RANKS = [*NUMBERS, "Z", "OO", "M"]
SUITS = ["red", "yellow", "green", "blue"]
WILD, ZOOM = "Wild", "ZOOM"

# Special cards have neither a rank nor a suit, so they are absent from these two.
RANK = {f"{suit} {rank}": rank for suit in SUITS for rank in RANKS}
SUIT = {f"{suit} {rank}": suit for suit in SUITS for rank in RANKS}
DECK = [*RANK, "red Z", "yellow Z", "green OO", "blue M", *[WILD] * 2, *[ZOOM] * 6]

RACE = ["Z", "OO", "M", *reversed(NUMBERS)]
ODD = {"3", "5", "7", "9"}
PATTERNS = ["skip", "reverse", "swap", "stunt"]
EFFECTS = [*PATTERNS, "swap_right", "draw_two", "others_draw", "play_again"]
ANNOUNCEMENTS = {
    f"announce {effect} on {trigger}": (trigger, effect)
    for effect in PATTERNS
    for trigger in [*RANKS, WILD]
}

LEFT, RIGHT = 1, -1
HAND_SIZE = 5
SHOUT_PENALTY = 4
TURN_CAP = 500


class RoundWon(Exception):
    """Cuts a turn short, since nothing more of it happens once a hand is empty."""

    def __init__(self, seat):
        self.seat = seat


class ZoomOutReferee(Referee):
    """One game, dealt on construction and advanced by `play`.

    `chance` answers `first_dealer()`, `deal()`, `draw(seat)`, `racer(eligible_seats)`, `strip()`,
    `starting_rules()`, `forgets(seat, duty)` and `noticed(offender)`. `strips` is a list of
    (trigger, effect) pairs, or None when the players invent their rules.
    """

    def __init__(
        self,
        chance,
        players=2,
        rounds=3,
        strips=None,
        wild_in_race=False,
        forget=None,
        notice=None,
        manual_calls=(),
        starting_rules=0,
    ):
        self.chance = chance
        self.players = players
        self.rounds = rounds
        self.unturned = None if strips is None else [tuple(strip) for strip in strips]
        self.wild_in_race = wild_in_race
        self.forget = [0] * players if forget is None else list(forget)
        self.notice = [1] * players if notice is None else list(notice)
        self.manual = set(manual_calls)
        for trigger, effect in self.unturned or []:
            assert trigger in [*RANKS, *SUITS, WILD], f"unknown trigger {trigger!r}"
            assert effect in EFFECTS, f"unknown effect {effect!r}"

        self.rules = [tuple(rule) for rule in chance.starting_rules()]
        assert len(set(self.rules)) == len(self.rules) == starting_rules, f"began with {self.rules}"
        for rule in self.rules:
            if self.unturned is None:
                assert rule in ANNOUNCEMENTS.values(), f"nobody could invent {rule}"
            else:
                assert rule in self.unturned, f"{rule} is not an unturned strip"
                self.unturned.remove(rule)
        self.rounds_won = [0] * players
        self._start(self._game())

    # The game and its rounds

    def _game(self):
        self.dealer = self.chance.first_dealer()
        assert self.dealer in range(self.players), f"no seat {self.dealer}"
        for number in range(1, self.rounds + 1):
            winner = yield from self._round()
            self.rounds_won[winner] += 1
            if number < self.rounds:
                yield from self._announce(winner)
                yield from self._appoint(winner)
        most = max(self.rounds_won)
        self.winners = {seat for seat, won in enumerate(self.rounds_won) if won == most}
        self.over = True
        yield None, ()

    def _round(self):
        """Returns the round's winner."""
        self._deal()
        self.direction = LEFT
        if self.discards[-1] == WILD:
            yield from self._declare_wild(self.dealer)
        seat = self._after(self.dealer)
        try:
            for _ in range(TURN_CAP):
                seat = yield from self._turn(seat)
        except RoundWon as won:
            return won.seat
        return min(self._circle(self.dealer + LEFT), key=lambda seat: len(self.hands[seat]))

    def _deal(self):
        hands, turned_up = self.chance.deal()
        self.hands = [list(hand) for hand in hands]
        assert [len(hand) for hand in self.hands] == [HAND_SIZE] * self.players, f"dealt {hands}"
        assert turned_up != ZOOM, "a ZOOM was left turned up"
        self.pile = list(DECK)
        for hand in [*self.hands, [turned_up]]:
            for card in hand:
                self._take_from_pile(card)
        self.discards = []
        self._put_on_top(turned_up)

    def _announce(self, seat):
        if self.unturned is None:
            taken = set(self.rules)
            moves = {move for move, rule in ANNOUNCEMENTS.items() if rule not in taken}
            if moves:
                self.rules.append(ANNOUNCEMENTS[(yield seat, moves)])
        elif self.unturned:
            strip = tuple(self.chance.strip())
            assert strip in self.unturned, f"{strip} is not an unturned strip"
            self.unturned.remove(strip)
            self.rules.append(strip)

    def _appoint(self, seat):
        move = yield seat, {f"appoint +{steps}" for steps in range(self.players)}
        self.dealer = (seat + int(move.removeprefix("appoint +"))) % self.players

    # A turn. The methods that run one return the seat whose turn comes next.

    def _turn(self, seat):
        hand = self.hands[seat]
        matching = [card for card in hand if self._matches(card)]
        special = [card for card in hand if card in (WILD, ZOOM)]
        moves = {f"play {card}" for card in matching + special}
        if not matching:
            moves.add("draw")
        move = yield seat, moves
        if move == "draw":
            card = self._draw(seat)
            if card not in (WILD, ZOOM) and not self._matches(card):
                return self._after(seat)
        else:
            card = move.removeprefix("play ")
        if card == ZOOM:
            return (yield from self._play_zoom(seat))
        return (yield from self._play_card(seat, card))

    def _play_card(self, seat, card):
        duties = self._shed(seat, card)
        if card == WILD:
            yield from self._declare_wild(seat)
        if RANK.get(card) == "OO":
            self._pass_odd_cards(seat)
        effects = self._effects(card)
        self._move_and_add_cards(seat, effects)
        if "stunt" in effects:
            duties.append("stunt")
        yield from self._calls(seat, duties)
        if effects.count("reverse") % 2:
            self.direction = -self.direction
        if "play_again" in effects:
            return seat
        return self._after(seat, 1 + effects.count("skip"))

    def _matches(self, card):
        return card in RANK and (RANK[card] in self.to_match or SUIT[card] in self.to_match)

    def _shed(self, seat, card):
        """Moves a card from hand to the discards, and returns the duties that this brings."""
        hand = self.hands[seat]
        hand.remove(card)
        self._put_on_top(card)
        if not hand:
            raise RoundWon(seat)
        return ["shout"] if len(hand) == 1 else []

    def _put_on_top(self, card):
        self.discards.append(card)
        self.to_match = (RANK[card], SUIT[card]) if card in RANK else ()

    def _declare(self, seat, choices):
        move = yield seat, {f"declare {choice}" for choice in choices}
        return move.removeprefix("declare ")

    def _declare_wild(self, seat):
        choice = yield from self._declare(seat, RANKS + SUITS)
        self.to_match = (choice,)

    def _pass_odd_cards(self, player):
        odd = [[card for card in hand if RANK.get(card) in ODD] for hand in self.hands]
        kept = [[card for card in hand if RANK.get(card) not in ODD] for hand in self.hands]
        received = self._passed(odd, RIGHT)
        self.hands = [kept[seat] + received[seat] for seat in range(self.players)]
        for seat in self._circle(player, self.direction):
            if not self.hands[seat]:
                raise RoundWon(seat)

    def _effects(self, card):
        triggers = (WILD,) if card == WILD else (RANK[card], SUIT[card])
        return [effect for trigger, effect in self.rules if trigger in triggers]

    def _move_and_add_cards(self, player, effects):
        for _ in range(effects.count("swap")):
            self.hands = self._passed(self.hands, LEFT)
        for _ in range(effects.count("swap_right")):
            self.hands = self._passed(self.hands, RIGHT)
        for _ in range(effects.count("draw_two")):
            self._draw_several(self._after(player), 2)
        for _ in range(effects.count("others_draw")):
            for seat in self._others(player):
                self._draw(seat)

    # The race

    def _play_zoom(self, player):
        yield from self._calls(player, self._shed(player, ZOOM))
        last = None
        for rank in RACE:
            seat = yield from self._race_for(rank)
            if seat is None:
                break
            last = seat
        if last is None:
            return (yield from self._unanswered_zoom(player))
        yield from self._announce(last)
        return self._after(last)

    def _race_for(self, rank):
        """Returns the seat that played this rank, or None if nobody did."""
        unasked = [seat for seat in range(self.players) if self._race_cards(seat, rank)]
        while unasked:
            seat = self.chance.racer(list(unasked))
            assert seat in unasked, f"seat {seat} raced for {rank}, but only {unasked} may"
            unasked.remove(seat)
            plays = {f"play {card}" for card in self._race_cards(seat, rank)}
            move = yield seat, plays | {"hold back"}
            if move != "hold back":
                yield from self._play_race_card(seat, move.removeprefix("play "), rank)
                return seat
        return None

    def _race_cards(self, seat, rank):
        return [
            card
            for card in self.hands[seat]
            if RANK.get(card) == rank or (card == WILD and self.wild_in_race)
        ]

    def _play_race_card(self, seat, card, rank):
        duties = self._shed(seat, card)
        if card == WILD:
            self.to_match = (rank,)
        yield from self._calls(seat, duties)

    def _unanswered_zoom(self, player):
        yield from self._announce(player)
        number = yield from self._declare(player, NUMBERS)
        suit = yield from self._declare(player, SUITS)
        self.to_match = (number, suit)
        return self._after(player)

    # Calls and penalties

    def _calls(self, player, duties):
        if player in self.manual:
            made = yield from self._manual_calls(player)
            faults = [duty for duty in duties if duty not in made]
        else:
            faults = [duty for duty in duties if self._forgets(player, duty)]
        if faults and self._noticed(player):
            self._punish(player, faults)
        elif self.manual:
            yield from self._manual_catches(player, faults)

    def _manual_calls(self, player):
        made = set()
        while (move := (yield player, {"shout", "stunt", "pass"} - made)) != "pass":
            made.add(move)
        return made

    def _manual_catches(self, player, faults):
        for seat in self._others(player):
            if seat in self.manual:
                move = yield seat, {"catch", "pass"}
                if move == "catch" and faults:
                    self._punish(player, faults)
                    return

    def _forgets(self, seat, duty):
        forgot = self.chance.forgets(seat, duty)
        if forgot:
            assert self.forget[seat] > 0, f"seat {seat} cannot forget to {duty}"
        else:
            assert self.forget[seat] < 1, f"seat {seat} must forget to {duty}"
        return forgot

    def _noticed(self, offender):
        watchers = [seat for seat in self._others(offender) if seat not in self.manual]
        catcher = self.chance.noticed(offender)
        if catcher is None:
            assert all(self.notice[seat] < 1 for seat in watchers), "the fault must be noticed"
            return False
        assert catcher in watchers and self.notice[catcher] > 0, f"seat {catcher} cannot notice"
        return True

    def _punish(self, seat, faults):
        if "shout" in faults:
            self._draw_several(seat, SHOUT_PENALTY)
        if "stunt" in faults:
            self._draw_several(seat, HAND_SIZE - len(self.hands[seat]))

    # The piles

    def _draw(self, seat):
        """Returns the card drawn, or None if there is none to draw."""
        if not self.pile:
            self.pile, self.discards = self.discards[:-1], self.discards[-1:]
        if not self.pile:
            return None
        card = self.chance.draw(seat)
        self._take_from_pile(card)
        self.hands[seat].append(card)
        return card

    def _draw_several(self, seat, count):
        for _ in range(count):
            self._draw(seat)

    def _take_from_pile(self, card):
        # The pile's order is never known here: only `chance` can say what was on top.
        assert card in self.pile, f"{card!r} is not in the draw pile"
        self.pile.remove(card)

    # Seats

    def _after(self, seat, steps=1):
        return (seat + steps * self.direction) % self.players

    def _circle(self, first, way=LEFT):
        return [(first + steps * way) % self.players for steps in range(self.players)]

    def _others(self, seat):
        return self._circle(seat)[1:]

    def _passed(self, bundles, way):
        """What each seat receives when all hand their bundle one seat that way."""
        return [bundles[(seat - way) % self.players] for seat in range(self.players)]
