"""The 147 actions."""

from cardenvs.core.actions import Actions
from cardenvs.games.animal_rummy.cards import CARDS, card_name
from cardenvs.games.animal_rummy.options import Options

ACTIONS = Actions()
DISCARD = ACTIONS.add("discard", CARDS, "Discard a card, which ends the turn")
LAY_BY_ANIMAL = ACTIONS.add("lay by animal", CARDS, "Lay a card in the set of its animal")
LAY_BY_COLOR = ACTIONS.add("lay by color", CARDS, "Lay a card in the set of its color")
DRAW = ACTIONS.add("draw", 1, "Take the top card of the draw pile")
TAKE = ACTIONS.add("take", 1, "Take the top card of the discard pile")
PASS = ACTIONS.add("pass", 1, "Accept a game that is already over")


def action_name(options: Options, action: int) -> str:
    block, card = ACTIONS.locate(action)
    if block.count == 1:
        return block.name
    verb, *use = block.name.split()
    return " ".join([verb, card_name(options.deck, card), *use])
