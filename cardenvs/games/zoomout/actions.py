"""The 130 actions."""

from cardenvs.core.actions import Actions
from cardenvs.core.game import Options
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.games.zoomout.cards import FACE_NAMES, FACES, RANKS, SUITS, TRAIT_NAMES
from cardenvs.games.zoomout.vocabulary import INVENTIONS, Effect, invented_rule

ACTIONS = Actions()
PLAY = ACTIONS.add("play", FACES, "Play a face: 12 * suit + rank, then Wild and ZOOM")
DRAW = ACTIONS.add("draw", 1, "Draw a card, and play it if it can be played")
HOLD_BACK = ACTIONS.add("hold back", 1, "Keep the card that the race asks for")
DECLARE = ACTIONS.add("declare", RANKS + SUITS, "Name what must be matched: a rank, then a suit")
ANNOUNCE = ACTIONS.add(
    "announce",
    INVENTIONS,
    "Invent a rule: 13 * pattern (skip, reverse, swap, stunt) + trigger (a rank, then Wild)",
)
APPOINT = ACTIONS.add("appoint", MAX_PLAYERS, "Make the seat so many places to the left the dealer")
SHOUT = ACTIONS.add("shout", 1, "Call out the last card (manual calls only)")
STUNT = ACTIONS.add("stunt", 1, "Perform the stunts that the card asks for (manual calls only)")
CATCH = ACTIONS.add("catch", 1, "Accuse the seat that just played (manual calls only)")
PASS = ACTIONS.add("pass", 1, "Make no further call, or accept a game that is already over")


def action_name(options: Options, action: int) -> str:
    block, choice = ACTIONS.locate(action)
    if block.start == PLAY:
        return f"play {FACE_NAMES[choice]}"
    if block.start == DECLARE:
        return f"declare {TRAIT_NAMES[choice]}"
    if block.start == ANNOUNCE:
        effect, trigger = invented_rule(choice)
        return f"announce {Effect(effect).name.lower()} on {TRAIT_NAMES[trigger]}"
    if block.start == APPOINT:
        return f"appoint +{choice}"
    return block.name
