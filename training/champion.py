"""Train a game's champion, by the recipe of the one in `policies/`.

Each stage starts from the bot file of the one before, which is written beside --out.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import cardenvs
from cardenvs.learn.runs.checkpoints import find_checkpoint
from cardenvs.learn.runs.run import AlreadyFinished


def at(*sizes: int, **options: Any) -> list[dict[str, Any]]:
    """Variants of the game. One that is listed twice gets twice the games."""
    return [{"players": size, **options} for size in sizes]


COMMON = {"seed": 1, "width": 32, "opponents": "expert", "eval_opponents": ["expert"]}
STRIPS = [*at(2, 4, rules="beginner"), *at(2, 3, 6, rules="advanced")]
RECIPES = {
    "zoomout": [
        {
            "steps": 80_000_000,
            "variants": [*at(2) * 7, *at(3, 4, 5, 6) * 2, *STRIPS],
            "num_envs": 2048,
            "minibatch_size": 2048,
            "learning_rate": (6e-3, 0.0),
            "entropy_coef": (0.025, 0.004),
            "gae_lambda": 0.6,
            "opponent_share": 0.4,
        },
        {
            "steps": 120_000_000,
            "variants": [*at(2) * 17, *at(3, 4, 5, 6) * 2, *STRIPS],
            "num_envs": 3000,
            "minibatch_size": 3000,
            "learning_rate": (3e-3, 0.0),
            "entropy_coef": (0.0132, 0.003),
            "gae_lambda": 0.6,
            "shaping": 0.0,
            "opponent_share": 0.25,
        },
    ],
    "animal_rummy": [
        {
            "steps": 110_000_000,
            "variants": [*at(2) * 8, *at(3, 4, 5, 6) * 2],  # skill counts most with two players
            "network": "hand",
            "num_envs": 1600,
            "minibatch_size": 1600,
            "learning_rate": (4e-3, 0.0),
            "entropy_coef": (0.015, 0.004),
            "shaping": 0.0,  # it would reward laying a set early
            "opponent_share": 0.5,
            "imitation_fraction": 0.04,
        },
    ],
}


def has_begun(out: Path, earlier: Path) -> bool:
    """A checkpoint from before the earlier stage ended is another run's."""
    checkpoint = find_checkpoint(out)
    return checkpoint is not None and checkpoint.stat().st_mtime > earlier.stat().st_mtime


@click.command(help=__doc__)
@click.argument("game", type=click.Choice(list(RECIPES)))
@click.option("--out", required=True, type=Path, help="The bot file to write.")
@click.option("--scale", default=1.0, type=click.FloatRange(1e-6), help="Of each stage's steps.")
@click.option("--resume", is_flag=True, help="Go on with the latest run for --out.")
def main(game: str, out: Path, scale: float, resume: bool) -> None:
    stages = RECIPES[game]
    files = [*(out.with_stem(f"{out.stem}-stage{n}") for n in range(1, len(stages))), out]
    try:
        for stage, earlier, file in zip(stages, [None, *files], files, strict=False):
            settings = COMMON | stage | {"steps": round(stage["steps"] * scale)}
            goes_on = resume and (earlier is None or has_begun(file, earlier))
            with suppress(AlreadyFinished):
                cardenvs.train(game, file, init=earlier, resume=goes_on, **settings)
    except cardenvs.CardEnvsError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
