"""`make test-soak` runs these with bounds checks on, in worker processes that a time-out ends."""

import numba
import pytest

from cardenvs.games import GAMES


@pytest.fixture(autouse=True)
def bounds_checks():
    assert numba.config.BOUNDSCHECK, "set NUMBA_BOUNDSCHECK=1, as `make test-soak` does"


@pytest.fixture(
    params=[pytest.param(game, marks=pytest.mark.xdist_group(game.name)) for game in GAMES],
    ids=lambda game: game.name,
)
def game(request):
    """Each game's tests go to one worker, so that only that one compiles it."""
    return request.param
