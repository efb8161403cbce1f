"""What a seat sees. Up to `winners` it is OpenSpiel's information state tensor, entry for entry."""

from benchmarks.liars_dice.rules import BIDS, FACES, PLAYERS, State
from cardenvs.core.bits import lowest, only, size
from cardenvs.core.chance import derive, random_below
from cardenvs.core.fields import Draft, read, write
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Layout, Row
from cardenvs.core.state import LEFT, absolute, neighbor, seen_from

OBSERVATION = Layout()
OPENER = OBSERVATION.flags("opener", PLAYERS, "Who bids first, counted from the observer")
DIE = OBSERVATION.flags("die", FACES, "The face of the observer's die")
BIDS_MADE = OBSERVATION.flags("bids", BIDS, "Every bid so far")
CALLED = OBSERVATION.flags("called", 1, "The last bid was called a lie")
WINNERS = OBSERVATION.flags("winners", PLAYERS, "Who won the game, counted in the same way")

HIDDEN = Layout()
OTHER_DIE = HIDDEN.flags("other_die", FACES, "The face of the other die")


@kernel
def observe(state: State, seat: int, draft: Draft) -> None:
    write(draft, OPENER, seen_from(state, seat, only(state.opener)))
    write(draft, DIE, only(state.dice[seat]))
    write(draft, BIDS_MADE, state.bids)
    write(draft, CALLED, state.called)
    write(draft, WINNERS, seen_from(state, seat, state.winners))


@kernel
def reveal(state: State, seat: int, draft: Draft) -> None:
    write(draft, OTHER_DIE, only(state.dice[neighbor(state, seat, LEFT)]))


@kernel
def determinize(state: State, seat: int, row: Row) -> None:
    state.dice_stream[0] = derive(state.key, 0)
    state.dice[seat] = lowest(read(row, DIE)) % FACES
    state.dice[neighbor(state, seat, LEFT)] = random_below(state.dice_stream, FACES)
    state.bids, state.called = read(row, BIDS_MADE), read(row, CALLED)
    state.opener = neighbor(state, seat, lowest(read(row, OPENER)) % PLAYERS)
    state.seat = neighbor(state, state.opener, size(state.bids) % PLAYERS)
    state.winners = absolute(state, seat, read(row, WINNERS))
