"""What cards, traits and zany rules are called."""

from collections import defaultdict

from rich.text import Text

from cardenvs.core.bits import members, only
from cardenvs.core.errors import printable
from cardenvs.games.zoomout.cards import FACE_NAMES, OO, RACE_ORDER, TRAIT_NAMES, WILD
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import State
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.wording import listed, text

INVENTED_STUNT = "whistle"
EFFECT_WORDS = {
    Effect.SKIP: "the next player loses a turn",
    Effect.REVERSE: "play turns around",
    Effect.SWAP: "every hand moves to the left",
    Effect.STUNT: f"whoever plays it must {INVENTED_STUNT}",
    Effect.SWAP_RIGHT: "every hand moves to the right",
    Effect.DRAW_TWO: "the next player draws 2 cards",
    Effect.OTHERS_DRAW: "everyone else draws a card",
    Effect.PLAY_AGAIN: "whoever plays it goes again",
}
_COLORS = {
    "red": "red1",
    "yellow": "gold3",
    "green": "green3",
    "blue": "dodger_blue1",
    "Wild": "magenta",
    "ZOOM": "cyan",
}


def _colored(name: str) -> Text:
    return Text(name, f"bold {_COLORS.get(name.split()[0], '')}")


def card(face: int) -> Text:
    return _colored(FACE_NAMES[face])


def a_card(face: int) -> Text:
    """A card as a sentence names it: "red 7", but "a Wild"."""
    return text("a " if face >= WILD else "", card(face))


def trait(number: int) -> Text:
    return _colored(TRAIT_NAMES[number])


def any_trait(traits: int) -> Text:
    """Such as "7 or red"."""
    return listed(map(trait, members(traits)), "or")


def race_rank(cards_raced: int) -> Text:
    return trait(int(RACE_ORDER[cards_raced]))


def stunts(options: Options) -> dict[int, str]:
    """The words of the strips' stunts, by trigger."""
    return {s.numbers[1]: printable(s.stunt) for s in options.rules or () if s.stunt}


def effect_words(options: Options, effect: Effect, trigger: int) -> str:
    if effect == Effect.STUNT and (stunt := stunts(options).get(trigger)):
        return f'do the stunt "{stunt}"'
    return EFFECT_WORDS[effect]


def rules_in_force(state: State, options: Options) -> dict[str, int]:
    """Each thing that can happen, with the set of triggers that cause it."""
    triggers = defaultdict(int, {"everyone passes their 3s, 5s, 7s and 9s to the right": only(OO)})
    for effect in Effect:
        for trigger in members(state.rules[effect]):
            triggers[effect_words(options, effect, trigger)] |= only(trigger)
    return triggers
