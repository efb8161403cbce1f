"""Several processes start at once, and each prints what it played. The argument is how."""

import multiprocessing
import sys

import cardenvs


def play(games):
    step = games.reset(seed=0)
    for _ in range(50):
        step = games.step(games.random_actions())
    return int(step.observation.sum())


if __name__ == "__main__":
    games = cardenvs.batch("animal_rummy", 64, threads=2)
    with multiprocessing.get_context(sys.argv[1]).Pool(3) as pool:
        print(*pool.map(play, [games] * 3, chunksize=1), play(games))
