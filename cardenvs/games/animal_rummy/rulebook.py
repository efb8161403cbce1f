"""The whole rules in words, for a reader who has only the text to play from."""

from cardenvs.games.animal_rummy.cards import ANIMAL_NAMES, CARDS, COLOR_NAMES
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE, TURNS_EACH, hand_size
from cardenvs.views.wording import listed


def rules(options: Options) -> list[str]:
    animals, colors = ANIMAL_NAMES[: options.deck[0]], COLOR_NAMES[: options.deck[1]]
    return [
        "The first to have no cards in hand wins, whether the last one is laid or discarded.",
        f"The deck has {CARDS} cards: each of the animals {listed(animals)}, once in each of the "
        f"colors {listed(colors)}. Everyone starts with {hand_size(options.players)} cards, and "
        "one card starts the discard pile.",
        "Start your turn by drawing the unseen top card of the draw pile, or by taking the top "
        "discard. Then lay as many cards as you can and wish. End your turn by discarding one "
        "card, which may be the one that you just got.",
        f"A set is {SET_SIZE} or more cards of one animal, or of one color. Each move lays one "
        f"card. You can start a set only with {SET_SIZE} fitting cards in hand, and must then lay "
        "that many before anything else. You may add to your own sets, and never to another "
        "player's. A laid card stays where it is.",
        "An empty draw pile is refilled by shuffling the discards under the top one. After "
        f"{TURNS_EACH} turns each, the smallest hand wins, and a tie is shared.",
    ]
