"""What the seat to act is offered, and the action that its gesture stands for."""

from dataclasses import replace

from cardenvs.core.bits import lowest
from cardenvs.engine.match import Match
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout.cards import FACE_NAMES, RANKS, TRAIT_NAMES
from cardenvs.games.zoomout.names import EFFECT_NAMES, STUNT_IDEAS, pattern_name, token
from cardenvs.games.zoomout.state import Duty, Phase, State
from cardenvs.games.zoomout.tabletop.reasons import reason
from cardenvs.games.zoomout.view import CALL_PHASES, faces, race_holding, state_of, wanted
from cardenvs.games.zoomout.vocabulary import PATTERN_TRIGGERS, PATTERNS, Effect, invented_rule
from cardenvs.views.tabletop.prompt import (
    PASS,
    PICKER,
    Gesture,
    Offer,
    Pick,
    Picker,
    PickGroup,
    Prompt,
    Refusal,
    Suggestion,
)
from cardenvs.views.tabletop.scene import DISCARD_PILE, DRAW_PILE, Token, Viewpoint

_CALLING = {
    actions.SHOUT: Suggestion('Shout "ZOOMout!"', Gesture("shout")),
    actions.STUNT: Suggestion("Do the stunt", Gesture("stunt")),
    actions.CATCH: Suggestion("Catch", Gesture("catch")),
    actions.PASS: Suggestion("Go on", Gesture(PASS)),
}
_FORGETTING = {Duty.SHOUT: "Forgot to shout after", Duty.STUNT: "Forgot the stunt of"}
_ASKING = {
    Phase.WILD: "Wild! What must the next card be?",
    Phase.OPENING_WILD: "The first card is a Wild! What must the next card be?",
    Phase.NUMBER: "You pick what to match next. First, a number.",
    Phase.SUIT: "And now a color.",
    Phase.RACE_RULE: "You won the race! Make up a rule for everyone.",
    Phase.ROUND_RULE: "You won the round! Make up a rule for everyone.",
    Phase.APPOINT: "Who goes first? The player before them deals.",
}


def question(match: Match, state: State, viewpoint: Viewpoint) -> Prompt:
    """For the seat to act, outside a race."""
    legal = match.legal_actions()
    if state.phase != Phase.TURN:
        return Prompt(_ASKING[Phase(state.phase)], picker=_picker(state, legal, viewpoint))
    playable = [action - actions.PLAY for action in legal if action != actions.DRAW]
    offers = [play_one_of(playable)] if playable else []
    if actions.DRAW not in legal:
        return Prompt(f"Your turn! Match {wanted(state)}.", offers)
    text = "No match! Play a special card, or draw." if playable else "No match! Draw a card."
    return Prompt(text, [*offers, Offer(DRAW_PILE, "Draw a card", icon="draw", key="d")])


def play_one_of(playable: list[int]) -> Offer:
    return Offer(DISCARD_PILE, cards=playable, least=1, most=1)


def _picker(state: State, legal: list[int], viewpoint: Viewpoint) -> Picker:
    if state.phase == Phase.APPOINT:
        in_order = legal[-1:] + legal[:-1]  # the last seat deals to this one first
        leaders = [Pick(Token(_leader(state, action, viewpoint)), action) for action in in_order]
        return Picker([PickGroup("Goes first", leaders)])
    if state.phase in (Phase.RACE_RULE, Phase.ROUND_RULE):
        patterns = [_rules(Effect(effect), legal, state.players) for effect in range(PATTERNS)]
        return Picker(patterns, "Make the rule")
    picks = [Pick(token(action - actions.DECLARE), action) for action in legal]
    groups = [
        PickGroup("A color", [pick for pick in picks if pick.choice >= actions.DECLARE + RANKS]),
        PickGroup(
            "A number" if state.phase == Phase.NUMBER else "Or a number or letter",
            [pick for pick in picks if pick.choice < actions.DECLARE + RANKS],
        ),
    ]
    return Picker([group for group in groups if group.picks])


def _leader(state: State, action: int, viewpoint: Viewpoint) -> str:
    """Who leads under this dealer, which is all that the choice changes for a player."""
    places = (action - actions.APPOINT + 1) % state.players
    return viewpoint.names[(state.seat + places) % state.players] if places else "Me"


def _rules(effect: Effect, legal: list[int], players: int) -> PickGroup:
    inventions = range(effect * PATTERN_TRIGGERS, (effect + 1) * PATTERN_TRIGGERS)
    picks = [
        Pick(token(invented_rule(i)[1]), actions.ANNOUNCE + i, actions.ANNOUNCE + i not in legal)
        for i in inventions
    ]
    name, icon, words = pattern_name(effect, players)
    if effect == Effect.STUNT:
        return PickGroup(name, picks, icon, "whoever plays it must", STUNT_IDEAS)
    return PickGroup(name, picks, icon, words)


def action_for(match: Match, state: State, gesture: Gesture) -> int:
    """The legal action that a gesture of the seat to act stands for, outside a race."""
    legal = match.legal_actions()
    if state.phase != Phase.TURN:
        if gesture.to != PICKER:
            raise Refusal(f"First make your choice. {_ASKING[Phase(state.phase)]}")
        if gesture.choice is None or gesture.choice not in legal:
            raise Refusal("You cannot pick that one. Try another!")
        return gesture.choice
    if gesture.to == DRAW_PILE:
        if actions.DRAW not in legal:
            raise Refusal("You have a card that matches, so play it! Draw only when you have none.")
        return actions.DRAW
    face = card_in_hand(state, state.seat, gesture)
    if actions.PLAY + face not in legal:
        raise Refusal(f"The {FACE_NAMES[face]} does not match. You need {wanted(state)}.")
    return actions.PLAY + face


def card_in_hand(state: State, seat: int, gesture: Gesture) -> int:
    if gesture.to != DISCARD_PILE or len(gesture.cards) != 1:
        raise Refusal("Pick one card from your hand.")
    face = gesture.cards[0]
    if face not in faces(state.hands[seat]):
        raise Refusal("That card is not in your hand.")
    return face


def suggestion(match: Match, action: int, viewpoint: Viewpoint) -> Suggestion:
    state = state_of(match)
    if state.phase in CALL_PHASES:
        return _call(state, action)
    why = reason(state, action, match.legal_actions(), viewpoint.names)
    return replace(_named(match, action, viewpoint), reason=why)


def _call(state: State, action: int) -> Suggestion:
    if not (action == actions.PASS and state.phase == Phase.CALL and state.faults):
        return _CALLING[action]
    duty = Duty(lowest(state.faults))
    forgot = f"{_FORGETTING[duty]} the {FACE_NAMES[state.top]}"
    return Suggestion(forgot, Gesture(PASS, (state.top,)), owed=_CALLING[actions.SHOUT + duty])


def _named(match: Match, action: int, viewpoint: Viewpoint) -> Suggestion:
    block, place = actions.ACTIONS.locate(action)
    picked = Gesture(PICKER, choice=action)
    match block.start:
        case actions.PLAY:
            return Suggestion(f"Play the {FACE_NAMES[place]}", Gesture(DISCARD_PILE, (place,)))
        case actions.DRAW:
            return Suggestion("Draw a card", Gesture(DRAW_PILE))
        case actions.HOLD_BACK:
            # A replay does not say whether the seat chose to wait, or was too slow.
            held = race_holding(state_of(match), match.seat)
            either = f"Did not race your {held}"
            return Suggestion(f"Keep your {held}", Gesture(PASS), in_hindsight=either)
        case actions.DECLARE:
            return Suggestion(f"Pick {TRAIT_NAMES[place]}", picked)
        case actions.ANNOUNCE:
            effect, trigger = invented_rule(place)
            name = EFFECT_NAMES[Effect(effect)].short
            return Suggestion(f"Make the rule: {name} on {TRAIT_NAMES[trigger]}", picked)
        case _:
            leader = _leader(state_of(match), action, viewpoint)
            return Suggestion("Go first" if leader == "Me" else f"Let {leader} go first", picked)
