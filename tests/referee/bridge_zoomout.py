"""Between ZOOMout's engine and its referee, which use the same names for cards and moves."""

from cardenvs.core.bits import members
from cardenvs.games.zoomout import GAME
from cardenvs.games.zoomout.cards import CARD_NAMES, FACE_NAMES, TRAIT_NAMES, TRAITS
from cardenvs.games.zoomout.state import Duty, EventKind
from cardenvs.games.zoomout.vocabulary import Effect
from tests.referee.bridge import Bridge
from tests.referee.zoomout import ZoomOutReferee

CALLS = {EventKind.CALLED, EventKind.FORGOT, EventKind.CAUGHT}
CARDS = {EventKind.DEALT, EventKind.TURNED_UP, EventKind.DREW, EventKind.TOOK}


class ZoomOutBridge(Bridge):
    moves = tuple(GAME.action_name(None, action) for action in range(GAME.actions.size))
    chance_kinds = CARDS | CALLS | {EventKind.ASKED, EventKind.ANNOUNCED}

    def new_referee(self):
        options = self.match.options
        return ZoomOutReferee(
            self,
            players=options.players,
            rounds=options.rounds,
            strips=options.rules and [(strip.trigger, strip.effect) for strip in options.rules],
            wild_in_race=options.wild_in_race,
            forget=options.forget * (options.players // len(options.forget)),
            notice=options.notice * (options.players // len(options.notice)),
            manual_calls=options.manual_calls,
            starting_rules=options.starting_rules,
        )

    def cards(self, bits):
        return [CARD_NAMES[card] for card in members(bits)]

    def is_chance(self, kind, seat):
        if kind in CALLS:
            return seat not in self.match.options.manual_calls
        return self.match.options.rules is not None or kind != EventKind.ANNOUNCED

    # What the referee asks of chance.

    def first_dealer(self):
        return self.peek().seat

    def starting_rules(self):
        in_force = self.match.states["rules"][0].tolist()
        return [
            (TRAIT_NAMES[trigger], effect.name.lower())
            for effect in Effect
            for trigger in members(in_force[effect])
        ]

    def deal(self):
        self.told(EventKind.DEALT)
        return self.hands(), FACE_NAMES[self.told(EventKind.TURNED_UP).value]

    def draw(self, seat):
        return FACE_NAMES[self.told(EventKind.DREW, EventKind.TOOK, seat=seat).value]

    def racer(self, eligible_seats):
        return self.told(EventKind.ASKED).seat

    def strip(self):
        effect, trigger = divmod(self.told(EventKind.ANNOUNCED).value, TRAITS)
        return TRAIT_NAMES[trigger], Effect(effect).name.lower()

    def forgets(self, seat, duty):
        event = self.told(EventKind.CALLED, EventKind.FORGOT, seat=seat)
        assert event.value == Duty[duty.upper()], f"the referee expects the {duty} in {event}"
        return event.kind == EventKind.FORGOT

    def noticed(self, offender):
        return self.told(EventKind.CAUGHT).seat if self.peek().kind == EventKind.CAUGHT else None
