"""Train a game's champion, as it was trained for `policies/`.

Each stage starts from the bot file of the one before, which is written beside --out.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from cardenvs.bots.exported import ExportedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.games import find_game
from cardenvs.learn.learners.selfplay import SelfPlayLearner, Settings
from cardenvs.learn.networks.config import NetworkConfig, load_network
from cardenvs.learn.runs.budget import Budget, Spent
from cardenvs.learn.runs.checkpoints import find_checkpoint
from cardenvs.learn.runs.run import AlreadyFinished, Run, RunConfig, tune_torch

SEED = 1


class Stage(NamedTuple):
    """The settings' pairs span all the steps so far, so a later stage joins them part way."""

    until: int  # steps, with those of the earlier stages
    variants: list[dict[str, Any]]  # one that is listed twice gets twice the games
    settings: Settings


def at(*sizes: int, **options: Any) -> list[dict[str, Any]]:
    return [{"players": size, **options} for size in sizes]


STRIPS = [*at(2, 4, rules="beginner"), *at(2, 3, 6, rules="advanced")]
ZOOMOUT = Settings(
    num_envs=2048,
    minibatch_size=2048,
    learning_rate=(6e-3, 0.0),
    entropy_coef=(0.025, 0.004),
    gae_lambda=0.6,
    opponent_share=0.4,
)
RUMMY = Settings(
    num_envs=1600,
    minibatch_size=1600,
    learning_rate=(4e-3, 0.0),
    entropy_coef=(0.015, 0.004),
    shaping=0.0,  # it would reward laying a set early
    opponent_share=0.5,
    imitation_fraction=0.04,
)
RECIPES = {
    "zoomout": [
        Stage(80_000_000, [*at(2) * 7, *at(3, 4, 5, 6) * 2, *STRIPS], ZOOMOUT),
        Stage(
            200_000_000,
            [*at(2) * 17, *at(3, 4, 5, 6) * 2, *STRIPS],
            replace(
                ZOOMOUT,
                num_envs=3000,
                minibatch_size=3000,
                learning_rate=(5e-3, 0.0),
                entropy_coef=(0.02, 0.003),
                shaping=0.0,
                opponent_share=0.25,
            ),
        ),
    ],
    "animal_rummy": [
        # Most games have two players, where skill counts most.
        Stage(110_000_000, [*at(2) * 8, *at(3, 4, 5, 6) * 2], RUMMY),
    ],
}


def has_begun(out: Path, earlier: Path) -> bool:
    """A checkpoint from before the earlier stage ended is another run's."""
    checkpoint = find_checkpoint(out)
    return checkpoint is not None and checkpoint.stat().st_mtime > earlier.stat().st_mtime


def train(game: Game, stage: Stage, earlier: Path | None, out: Path, resume: bool) -> bool:
    """Returns False if it was told to stop early."""
    options = game.options()
    config = RunConfig(
        game,
        options,
        out,
        Budget(steps=stage.until),
        SEED,
        resume=resume and (earlier is None or has_begun(out, earlier)),
        eval_opponents=["expert"],
        variants=tuple(stage.variants),
        network_config=NetworkConfig(seats=6, large=True),
    )
    with suppress(AlreadyFinished):
        run = Run(config, lambda task: SelfPlayLearner(task, stage.settings))
        if earlier and not config.resume:
            bot = ExportedBot(earlier, game, options)
            _, network = load_network(bot, options)
            run.spent = Spent(bot.metadata.provenance["steps"], bot.metadata.provenance["seconds"])
            start = {"network": network.state_dict(), "steps": run.spent.steps}
            run.learner.load_state_dict(run.learner.state_dict() | start)
        return run.train()
    return True


@click.command(help=__doc__)
@click.argument("game", type=click.Choice(list(RECIPES)))
@click.option("--out", required=True, type=Path, help="The bot file to write.")
@click.option("--scale", default=1.0, type=click.FloatRange(1e-6), help="Of each stage's steps.")
@click.option("--resume", is_flag=True, help="Go on with the latest run for --out.")
def main(game: str, out: Path, scale: float, resume: bool) -> None:
    tune_torch(threads=1)
    stages = [stage._replace(until=round(stage.until * scale)) for stage in RECIPES[game]]
    files = [*(out.with_stem(f"{out.stem}-stage{n}") for n in range(1, len(stages))), out]
    try:
        for stage, earlier, file in zip(stages, [None, *files], files, strict=False):
            if not train(find_game(game), stage, earlier, file, resume):
                break
    except CardEnvsError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
