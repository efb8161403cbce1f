"""The scripted bot. It never bluffs, and reads nothing into the other seat's bids."""

from benchmarks.liars_dice.observation import BIDS_MADE, DIE
from benchmarks.liars_dice.rules import BID, BIDS, CALL, FACES, PASS, is_true
from cardenvs.core.bits import highest, lowest
from cardenvs.core.chance import Stream
from cardenvs.core.fields import read
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Row


@kernel
def rolls_that_make_it_true(bid: int, die: int) -> int:
    rolls = 0
    for other_die in range(FACES):
        rolls += is_true(bid, die, other_die)
    return rolls


@kernel
def play_the_odds(row: Row, mask: Row, stream: Stream) -> int:
    """The move that is likeliest to be right. In a tie it calls, or makes the lowest bid."""
    die, last = lowest(read(row, DIE)), highest(read(row, BIDS_MADE))
    choice, best = PASS, -1
    if mask[CALL]:
        choice, best = CALL, FACES - rolls_that_make_it_true(last, die)
    for bid in range(BIDS):
        if mask[BID + bid] and rolls_that_make_it_true(bid, die) > best:
            choice, best = BID + bid, rolls_that_make_it_true(bid, die)
    return choice
