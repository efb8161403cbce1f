"""What cards and sets are called."""

from rich.text import Text

from cardenvs.games.animal_rummy.cards import ANIMAL_OF, COLOR_OF, DECKS, card_name, group_name
from cardenvs.games.animal_rummy.options import Options

# A terminal may be light or dark, so black and white bring a background of their own.
_COLORS = {
    "red": "red1",
    "orange": "dark_orange",
    "yellow": "gold3",
    "green": "green3",
    "blue": "dodger_blue1",
    "purple": "medium_purple1",
    "pink": "hot_pink",
    "brown": "orange4",
    "black": "black on grey70",
    "white": "bright_white on grey30",
    "gray": "grey50",
    "teal": "dark_cyan",
    "lime": "chartreuse2",
    "navy": "royal_blue1",
    "gold": "dark_goldenrod",
    "silver": "grey66",
}


def _colored(name: str) -> Text:
    return Text(name, f"bold {_COLORS.get(name.split()[0], '')}")


def card(options: Options, number: int) -> Text:
    return _colored(card_name(options.deck, number))


def set_name(options: Options, group: int) -> Text:
    return _colored(f"{group_name(options.deck, group)} set")


def group_of(options: Options, number: int, by_color: bool) -> int:
    """The group of the set that the card goes into."""
    return int((COLOR_OF if by_color else ANIMAL_OF)[DECKS.index(options.deck), number])
