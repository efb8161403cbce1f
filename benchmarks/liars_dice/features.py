"""What the sparse network is told: the die, the last bids, and the odds that a bid is true."""

from benchmarks.liars_dice.bots import rolls_that_make_it_true
from benchmarks.liars_dice.observation import BIDS_MADE, DIE
from benchmarks.liars_dice.rules import ACTIONS, BID, BIDS, CALL, FACES
from cardenvs.core.bits import first, highest, lowest
from cardenvs.core.features import FeatureLayout, Features, Record, add_action, add_token, number
from cardenvs.core.fields import read
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Row

_layout = FeatureLayout(ACTIONS, per_action=3)
_feature, _ACTIONS, _MOVES = _layout.feature, _layout.actions, ACTIONS.size
_BID = BIDS + 1  # 0 stands for none
TABLE = _layout.pool("the table", most=1, size=1)

FACING = _feature("facing", "My die, and the bid to beat", die=FACES, last=_BID)
ODDS = _feature("odds", "The rolls with which it is right", calls=2, rolls=FACES + 1)
ANSWER = _feature("answer", "It, beside that bid", action=_MOVES, die=FACES, last=_BID)
FOLLOW_UP = _feature(
    "follow-up", "And beside my own bid before", action=_MOVES, die=FACES, last=_BID, own=_BID
)


@kernel
def describe_position(row: Row, record: Record) -> tuple[int, int, int]:
    die, bids = lowest(read(row, DIE)), read(row, BIDS_MADE)
    last = highest(bids)
    own = highest(bids & first(max(last, 0)))
    add_token(record, TABLE, (number(FACING, die, last + 1),))
    return die, last, own


@kernel
def describe_action(row: Row, view: tuple[int, int, int], action: int, record: Record) -> None:
    die, last, own = view
    calls = action == CALL
    numbers = (
        number(ODDS, calls, rolls_that_make_it_true(last if calls else action - BID, die)),
        number(ANSWER, action, die, last + 1),
        number(FOLLOW_UP, action, die, last + 1, own + 1),
    )
    add_action(record, _ACTIONS, action, numbers)


FEATURES = Features(_layout, describe_position, describe_action)
