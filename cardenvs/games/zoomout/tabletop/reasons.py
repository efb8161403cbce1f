"""A line to go with a hint. It states a fact that the seat can see, and never a bot's motive."""

from cardenvs.core.bits import has, members, size
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout.cards import (
    CARDS_OF,
    FACE_NAMES,
    ODD_NUMBERS,
    OO,
    RACE_ORDER,
    RANKS,
    TRAIT_NAMES,
    TRAITS_OF,
    WILD,
    WILD_TRAIT,
    WILDS,
    ZOOM,
    without_card,
)
from cardenvs.games.zoomout.names import EFFECT_NAMES, RACE_STOPS, is_idle
from cardenvs.games.zoomout.state import Phase, State
from cardenvs.games.zoomout.vocabulary import Effect, invented_rule
from cardenvs.views.wording import spelled

_IDLE_REVERSE = "With two players, Reverse changes nothing."


def reason(state: State, action: int, legal: list[int], names: list[str]) -> str:
    hand = state.hands[state.seat]
    block, place = actions.ACTIONS.locate(action)
    match block.start:
        case actions.PLAY if size(hand) == 1:
            return "It is your last card, so you win the round!"
        case actions.PLAY if state.phase == Phase.RACE and place == WILD:
            return f"Your Wild can stand in for the {RACE_STOPS[state.race_step]}."
        case actions.PLAY if state.phase == Phase.RACE:
            return _for_racing(state, int(without_card(hand, place)))
        case actions.PLAY if len(legal) == 1:
            return "It is the only card that you can play."
        case actions.PLAY:
            return _for_playing(state, place, int(without_card(hand, place)))
        case actions.DRAW if len(legal) == 1:
            return "None of your cards matches."
        case actions.DRAW:
            return f"No card matches, and you can save your {FACE_NAMES[legal[0] - actions.PLAY]}."
        case actions.HOLD_BACK:
            return "You do not have to race. You can save the card for later."
        case actions.DECLARE if held := _cards_with(place, hand):
            return f"You hold {held}."
        case actions.DECLARE:
            return "You hold none, but the others may have none either."
        case actions.ANNOUNCE if is_idle(Effect(invented_rule(place)[0]), state.players):
            return _IDLE_REVERSE
        case actions.ANNOUNCE if held := _cards_with(invented_rule(place)[1], hand):
            return f"You hold {held} to use it with."
        case actions.ANNOUNCE:
            return "Nobody has made this rule yet."
        case _:
            leader = (state.seat + place + 1) % state.players
            if leader == state.seat:
                return "You get the first turn of the next round."
            return f"{names[leader]} starts, and you wait for your turn."


def _for_racing(state: State, rest: int) -> str:
    following = state.race_step + 1
    if following < RANKS and rest & CARDS_OF[RACE_ORDER[following]]:
        return f"You hold the {RACE_STOPS[following]} too, which comes next."
    return f"The race needs it, and it leaves you {spelled(size(rest), 'card')}."


def _for_playing(state: State, face: int, rest: int) -> str:
    if face == ZOOM:
        if rest & CARDS_OF[RACE_ORDER[0]]:
            return "You hold a Z to race with."
        has_wild = state.wild_in_race and rest & WILDS
        return "You hold a Wild to race with." if has_wild else "A ZOOM goes on anything."
    if face == WILD:
        return "A Wild goes on anything, and you pick what comes next."
    traits = int(TRAITS_OF[face])
    if has(traits, OO) and (odd := size(rest & ODD_NUMBERS)):
        return f"An OO passes your {spelled(odd, 'odd card')} to the right."
    fired = [effect for effect in Effect if effect != Effect.STUNT and state.rules[effect] & traits]
    if telling := [effect for effect in fired if not is_idle(effect, state.players)]:
        return f"It has a rule: {EFFECT_NAMES[telling[0]].words}."
    if fired:
        return f"It has a rule. {_IDLE_REVERSE}"
    for trait in reversed(list(members(traits))):  # the color first
        if held := _cards_with(trait, rest):
            return f"Besides it, you hold {held}."
    return f"It matches {TRAIT_NAMES[max(members(traits & state.to_match))]}."


def _cards_with(trait: int, cards: int) -> str:
    """Such as "two red cards" or "one 7". Empty if there is none."""
    count, name = size(cards & int(CARDS_OF[trait])), TRAIT_NAMES[trait]
    return spelled(count, f"{name} card" if RANKS <= trait < WILD_TRAIT else name) if count else ""
