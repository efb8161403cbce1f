"""Zany rules in a child's words, with the stunts that players made up."""

from collections import defaultdict
from collections.abc import Mapping

from cardenvs.core.bits import members
from cardenvs.games.zoomout.actions import ANNOUNCE
from cardenvs.games.zoomout.cards import OO, RANKS, SUITS, TRAIT_NAMES
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import State
from cardenvs.games.zoomout.text.names import EFFECT_WORDS, INVENTED_STUNT, stunts
from cardenvs.games.zoomout.vocabulary import INVENTIONS, Effect, invented_rule
from cardenvs.views.tabletop.scene import Rule, Token

STUNT_IDEAS = ("roar like a lion", "clap twice", "touch your nose", "hop like a frog", "whistle")

# What each effect is called, and the page's icon for it.
LOOKS = {
    Effect.SKIP: ("Skip", "skip"),
    Effect.REVERSE: ("Reverse", "reverse"),
    Effect.SWAP: ("Swap", "swap"),
    Effect.STUNT: ("Stunt", "stunt"),
    Effect.SWAP_RIGHT: ("Swap right", "swap"),
    Effect.DRAW_TWO: ("Draw 2", "draw"),
    Effect.OTHERS_DRAW: ("Others draw", "draw"),
    Effect.PLAY_AGAIN: ("Go again", "again"),
}
# The actions that invent a stunt, with its trigger.
STUNT_ACTIONS = {
    ANNOUNCE + invention: invented_rule(invention)[1]
    for invention in range(INVENTIONS)
    if invented_rule(invention)[0] == Effect.STUNT
}


def token(trait: int) -> Token:
    suit = trait - RANKS
    return Token(TRAIT_NAMES[trait], suit if 0 <= suit < SUITS else None)


def stunt_words(options: Options, words: Mapping[int, str], trigger: int) -> str:
    invented = {STUNT_ACTIONS[a]: said for a, said in words.items() if a in STUNT_ACTIONS}
    return (invented | stunts(options)).get(trigger, INVENTED_STUNT)


def wording(
    options: Options, words: Mapping[int, str], effect: Effect, trigger: int
) -> tuple[str, str]:
    """A rule's short name, and what it says."""
    if effect != Effect.STUNT:
        return LOOKS[effect][0], EFFECT_WORDS[effect]
    stunt = stunt_words(options, words, trigger)
    return stunt, f'do the stunt "{stunt}"'


def in_force(state: State, options: Options, words: Mapping[int, str]) -> list[Rule]:
    """One for each thing that can happen, with all the cards that cause it."""
    triggers = defaultdict(list)
    for effect in Effect:
        for trigger in members(state.rules[effect]):
            name, text = wording(options, words, effect, trigger)
            triggers[LOOKS[effect][1], name, text].append(token(trigger))
    odd_cards = Rule(
        [token(OO)], "pass", "Pass 3 5 7 9", "pass your 3s, 5s, 7s and 9s to the right"
    )
    return [odd_cards, *(Rule(tokens, *rule) for rule, tokens in triggers.items())]
