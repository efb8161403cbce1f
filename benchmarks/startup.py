"""How long a new process takes to its first step, with and without compiled code on disk."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from cardenvs.games import find_game

WARM_STARTS = 5

_FIRST_STEP = {
    "batch": "g = cardenvs.batch({game!r}); g.reset(); g.step(g.random_actions())",
    "PettingZoo": "e = cardenvs.env({game!r}); e.reset(); "
    "e.step(e.last()[0]['action_mask'].argmax())",
    "Gymnasium": "import gymnasium; e = gymnasium.make('cardenvs/{name}-v0'); "
    "e.step(e.reset()[1]['action_mask'].argmax())",
}


def start_times(game: str) -> dict[str, tuple[float, float]]:
    """For each entry point, the seconds of a first start, and the median of later ones."""
    times = {}
    for entry, code in _FIRST_STEP.items():
        program = "import cardenvs; " + code.format(game=game, name=find_game(game).gymnasium_name)
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (_seconds(program, cache) for _ in range(1 + WARM_STARTS))
        times[entry] = first, statistics.median(later)
    return times


def _seconds(program: str, cache: str) -> float:
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", program], env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start
