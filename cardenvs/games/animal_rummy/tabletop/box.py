"""The settings, the cards, and how to play."""

from cardenvs.games.animal_rummy.cards import CARDS, DECKS, card_name
from cardenvs.games.animal_rummy.narration import GOAL
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.views.tabletop.protocol import Box, Deck, Setting, Tip

_DECKS = {f"{animals},{colors}": f"{animals} animals, {colors} colors" for animals, colors in DECKS}

BOX = Box(
    blurb="Collect three of a kind, and empty your hand first.",
    cover=(0, 10, 26),
    settings=(Setting("deck", "Cards", _DECKS, "8,6"),),
)


def deck(options: Options) -> Deck:
    animals, colors = options.deck
    cards = range(CARDS)
    one_animal = cards[:SET_SIZE]
    one_color = cards[1::colors][:SET_SIZE]
    return Deck(
        names=[card_name(options.deck, card) for card in cards],
        symbols=animals + colors,
        orders={"animal": list(cards), "color": sorted(cards, key=lambda card: card % colors)},
        lessons=[
            Tip(f"{GOAL} Start each turn by taking a card from either pile.", [colors + 2]),
            Tip(f"{SET_SIZE} cards of one animal are a set. Lay them down!", list(one_animal)),
            Tip(f"{SET_SIZE} cards of one color are a set too.", list(one_color)),
            Tip("Later you can add more cards to your own sets.", [2 * colors + 1]),
            Tip("End your turn by putting one card on the discard pile.", [CARDS - 1]),
        ],
        keys={
            "Space": "Pick the card",
            "D": "Draw a card",
            "T": "Take the top discard",
            "X": "Discard the card that you picked",
        },
    )
