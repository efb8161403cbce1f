"""`cardenvs train`."""

from pathlib import Path
from typing import Any

import click

from cardenvs.cli.game_flags import chosen_game, game_flags
from cardenvs.core.extras import needs_extra
from cardenvs.core.state import MAX_PLAYERS, MIN_PLAYERS

INTERRUPTED = 130  # the shell's status for Ctrl-C, so that a script around the command stops too


@game_flags
@click.command()
@click.argument("game")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="The bot file to write."
)
@click.option(
    "--learner",
    type=click.Choice(["maskable-ppo", "selfplay"]),
    default="maskable-ppo",
    show_default=True,
    help="selfplay learns from every seat, and for 2 to 6 players unless --players is given.",
)
@click.option("--minutes", type=float, help="Training time. The default is 3.")
@click.option("--steps", type=int, help="Instead: learner decisions, with forced moves skipped.")
@click.option("--seed", type=int, help="With --steps, repeat an earlier run. Fresh if not given.")
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:1...")
@click.option(
    "--threads", default=1, show_default=True, type=click.IntRange(1, 256), help="For torch."
)
@click.option(
    "--resume",
    is_flag=True,
    help="Go on with the latest run for --out. --minutes or --steps is then its new total. "
    "This opens a checkpoint, which can run code.",
)
def train(
    game: str,
    out: Path,
    learner: str,
    minutes: float | None,
    steps: int | None,
    seed: int | None,
    device: str,
    threads: int,
    resume: bool,
    **flags: Any,
) -> None:
    """Train a bot and export it.

    By default MaskablePPO plays against scripted bots and its own past versions. The checkpoint
    and the TensorBoard logs go to a folder under runs/, beside --out. Ctrl-C saves and exports the
    work so far.
    """
    from cardenvs.learn.runs.budget import chosen_budget

    found, options = chosen_game(game, flags)
    budget = chosen_budget(minutes, steps)
    with needs_extra("train"):
        from cardenvs.learn.learners.registry import LEARNERS
        from cardenvs.learn.runs.run import Run, RunConfig, tune_torch

    tune_torch(threads)
    every_size = learner == "selfplay" and flags["players"] is None
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1) if every_size else ()
    variants = tuple({"players": size} for size in sizes)
    config = RunConfig(found, options, out, budget, seed, device, resume, variants=variants)
    run = Run(config, LEARNERS[learner])
    if not run.train():
        run.display.say(f"Stopped at {run.progress:.0%}. To go on, add --resume to the command.")
        raise click.exceptions.Exit(INTERRUPTED)
