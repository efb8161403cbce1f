"""Splits ZOOMout's rules into those that the champion trains on, and those that test it."""

from cardenvs.games.zoomout.cards import TRAIT_NAMES

# No training game has these rules: no player can invent them, and no built-in set holds them.
HELD_OUT = {
    "skip": ["red", "blue"],
    "reverse": ["yellow"],
    "swap": ["green"],
    "stunt": ["red"],
    "swap_right": ["3", "8", "Z", "yellow"],
    "draw_two": ["5", "9", "OO", "green"],
    "others_draw": ["4", "7", "M", "blue"],
    "play_again": ["2", "6", "Wild", "red"],
}


def strips(held_out: bool) -> list[dict[str, str]]:
    """Every rule on one side of the split. A game draws from them, so each has its own rules."""
    return [
        {"trigger": trigger, "effect": effect, "stunt": "hop" if effect == "stunt" else ""}
        for effect, triggers in HELD_OUT.items()
        for trigger in TRAIT_NAMES
        if (trigger in triggers) == held_out
    ]
