"""The scripted bot. It gets an observation and a mask, and never the state."""

from cardenvs.core.bits import highest
from cardenvs.core.choice import first_legal
from cardenvs.core.fields import read
from cardenvs.core.kernels import kernel
from tests.games.tricks.observation import HAND, TRICK
from tests.games.tricks.rules import PASS, PLAY


@kernel
def lead_high_follow_low(row, mask, stream):
    if mask[PASS] or read(row, TRICK):
        return first_legal(mask)
    return PLAY + highest(read(row, HAND))
