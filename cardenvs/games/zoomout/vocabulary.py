"""What a zany rule can say. Any trait triggers; the rule's number is effect * TRAITS + trigger."""

from enum import IntEnum

from cardenvs.core.kernels import inline_kernel
from cardenvs.games.zoomout.cards import RANKS, TRAITS, WILD_TRAIT


class Effect(IntEnum):
    SKIP = 0  # the next seat loses its turn
    REVERSE = 1  # play changes direction
    SWAP = 2  # every hand goes to the left
    STUNT = 3  # the player must perform a stunt
    SWAP_RIGHT = 4  # every hand goes to the right
    DRAW_TWO = 5  # the next seat draws two cards
    OTHERS_DRAW = 6  # every other seat draws a card
    PLAY_AGAIN = 7  # the player takes another turn


EFFECTS = len(Effect)

# A player who invents a rule picks one of the first four effects, and a rank or Wild.
PATTERNS = 4
PATTERN_TRIGGERS = RANKS + 1
INVENTIONS = PATTERNS * PATTERN_TRIGGERS


@inline_kernel
def rule_number(effect: int, trigger: int) -> int:
    return effect * TRAITS + trigger


@inline_kernel
def invented_rule(invention: int) -> tuple[int, int]:
    """The effect and the trigger of one of the 52 choices."""
    effect, choice = divmod(invention, PATTERN_TRIGGERS)
    return effect, WILD_TRAIT if choice == RANKS else choice
