"""Times this checkout beside an earlier commit, in turns: python benchmarks/regressions.py COMMIT.

Names of paths may follow. Each runs in a process of its own.
It exits with status 1 if a path is over 5% slower.
"""

import io
import multiprocessing
import statistics
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from timing import Rate, measure

ROOT = Path(__file__).parent.parent
ROUNDS, SECONDS, SLOWEST = 41, 0.04, 0.95
TABLES = [(game, players) for game in ("zoomout", "animal_rummy") for players in (2, 6)]


def paths():
    import stepping

    return {
        "batch": partial(stepping.batch, num_envs=2048),
        "batch, two threads": partial(stepping.batch, num_envs=8192, threads=2),
        "PettingZoo": stepping.aec,
        "Gymnasium": stepping.single_agent,
        "Gymnasium vector": stepping.vector,
        "arena, expert": partial(stepping.arena, bot="expert"),
        # Against itself, the Animal Rummy champion often plays on to the turn cap.
        "arena, champion": partial(stepping.arena, bot="champion-v0", games=204, rival="expert"),
    }


def serve(folder, pipe):
    """Times one turn of each case that it is sent."""
    sys.path.insert(0, folder)
    builders, runs = paths(), {}
    while case := pipe.recv():
        if case not in runs:
            runs = {case: builders[case[0]](*case[1:])}
        pipe.send(measure(runs, 1, SECONDS)[case].median)


def checked_out(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    Path(folder, "policies").rename(Path(folder, "cardenvs", "policies"))
    return folder


def main(commit, *chosen):
    spawn, pipes, worst = multiprocessing.get_context("spawn"), [], 1.0
    with tempfile.TemporaryDirectory() as folder:
        for checkout in (checked_out(commit, folder), str(ROOT)):
            ours, theirs = spawn.Pipe()
            spawn.Process(target=serve, args=(checkout, theirs), daemon=True).start()
            pipes.append(ours)
        for case in [(path, *table) for path in chosen or paths() for table in TABLES]:
            before, now = Rate([]), Rate([])
            for _ in range(ROUNDS):
                for pipe, rate in zip(pipes, (before, now), strict=True):
                    pipe.send(case)
                    rate.samples.append(pipe.recv())
            ratio = statistics.median(
                a / b for a, b in zip(now.samples, before.samples, strict=True)
            )
            worst = min(worst, ratio)
            print(*case, f"{ratio:.2f}x", now, sep="\t", flush=True)
        for pipe in pipes:
            pipe.send(None)
    return worst < SLOWEST


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
