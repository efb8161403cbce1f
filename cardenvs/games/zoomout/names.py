"""What cards, traits and zany rules are called."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple, cast

from rich.text import Text

from cardenvs.core.errors import printable
from cardenvs.engine.match import Match
from cardenvs.games.zoomout.actions import ANNOUNCE
from cardenvs.games.zoomout.cards import (
    FACE_NAMES,
    RACE_ORDER,
    RANKS,
    SUITS,
    TRAIT_NAMES,
    TRAITS,
    WILD,
)
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.vocabulary import INVENTIONS, Effect, invented_rule
from cardenvs.views.tabletop.scene import Token, Viewpoint
from cardenvs.views.wording import colored, listed, text

Stunts = Mapping[int, str]  # the words of stunts, by trigger

GOAL = "Be the first to play all your cards!"
RACE_STOPS = [TRAIT_NAMES[rank] for rank in RACE_ORDER]
INVENTED_STUNT = "whistle"
STUNT_IDEAS = ("roar like a lion", "clap twice", "touch your nose", "hop like a frog", "whistle")
# The actions that invent a stunt, with its trigger.
STUNT_ACTIONS = {
    ANNOUNCE + invention: invented_rule(invention)[1]
    for invention in range(INVENTIONS)
    if invented_rule(invention)[0] == Effect.STUNT
}
_SPECIAL_COLORS = {"Wild": "magenta", "ZOOM": "cyan"}


class EffectName(NamedTuple):
    short: str
    icon: str  # one of the page's
    words: str


EFFECT_NAMES = {
    Effect.SKIP: EffectName("Skip", "skip", "the next player loses a turn"),
    Effect.REVERSE: EffectName("Reverse", "reverse", "play turns around"),
    Effect.SWAP: EffectName("Swap", "swap", "every hand moves to the left"),
    Effect.STUNT: EffectName("Stunt", "stunt", f"whoever plays it must {INVENTED_STUNT}"),
    Effect.SWAP_RIGHT: EffectName("Swap right", "swap", "every hand moves to the right"),
    Effect.DRAW_TWO: EffectName("Draw 2", "draw", "the next player draws 2 cards"),
    Effect.OTHERS_DRAW: EffectName("Others draw", "draw", "everyone else draws a card"),
    Effect.PLAY_AGAIN: EffectName("Go again", "again", "whoever plays it goes again"),
}


def card(face: int) -> Text:
    return colored(FACE_NAMES[face], **_SPECIAL_COLORS)


def a_card(face: int) -> Text:
    """A card as a sentence names it: "red 7", but "a Wild"."""
    return text("a " if face >= WILD else "", card(face))


def trait(number: int) -> Text:
    return colored(TRAIT_NAMES[number], **_SPECIAL_COLORS)


@cache
def token(trait: int) -> Token:
    suit = trait - RANKS
    return Token(TRAIT_NAMES[trait], suit if 0 <= suit < SUITS else None)


def any_of(tokens: Iterable[Token]) -> Text:
    """Such as "7 or red"."""
    return listed((colored(token.text, **_SPECIAL_COLORS) for token in tokens), "or")


def strip_stunts(options: Options) -> dict[int, str]:
    return {s.numbers[1]: printable(s.stunt) for s in options.rules or () if s.stunt}


def table_stunts(match: Match, viewpoint: Viewpoint) -> Stunts:
    """Words for every trigger: a strip's, or else those of its inventor at the browser table."""
    invented = {STUNT_ACTIONS[a]: said for a, said in viewpoint.words.items() if a in STUNT_ACTIONS}
    printed = strip_stunts(cast(Options, match.options))
    return dict.fromkeys(range(TRAITS), INVENTED_STUNT) | invented | printed


def is_idle(effect: Effect, players: int) -> bool:
    return effect == Effect.REVERSE and players == 2


def pattern_name(effect: Effect, players: int) -> EffectName:
    name = EFFECT_NAMES[effect]
    if is_idle(effect, players):
        return name._replace(words=f"{name.words}, which changes nothing with two players")
    return name


def effect_name(effect: Effect, trigger: int, stunts: Stunts, players: int) -> EffectName:
    if effect == Effect.STUNT and trigger in stunts:
        return EffectName(stunts[trigger], "stunt", f'do the stunt "{stunts[trigger]}"')
    return pattern_name(effect, players)
