"""Train a game's champion, as it was trained for `policies/`."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from cardenvs.games import find_game
from cardenvs.learn.blueprint import Blueprint
from cardenvs.learn.budget import Budget
from cardenvs.learn.run import Plan, Run, tune_torch
from cardenvs.learn.selfplay import SelfPlayLearner, Settings

SEED = 1


class Recipe(NamedTuple):
    steps: int
    tables: list[dict[str, Any]]  # one that is listed twice gets twice the games
    settings: Settings


def at(*sizes: int, **options: Any) -> list[dict[str, Any]]:
    return [{"players": size, **options} for size in sizes]


RECIPES = {
    "zoomout": Recipe(
        steps=80_000_000,
        tables=[
            *at(2) * 7,
            *at(3, 4, 5, 6) * 2,
            *at(2, 4, rules="beginner"),
            *at(2, 3, 6, rules="advanced"),
        ],
        settings=Settings(
            games=2048,
            minibatch=2048,
            learning_rate=(6e-3, 0.0),
            entropy_bonus=(0.025, 0.004),
            gae_lambda=0.6,
            opponent_share=0.4,
        ),
    ),
    "animal_rummy": Recipe(
        steps=110_000_000,
        tables=[*at(2) * 8, *at(3, 4, 5, 6) * 2],
        settings=Settings(
            games=1600,
            minibatch=1600,
            learning_rate=(4e-3, 0.0),
            entropy_bonus=(0.015, 0.004),
            shaping=0.0,  # it would reward laying a set early
            opponent_share=0.5,
            teaching=0.04,
        ),
    ),
}


@click.command(help=__doc__)
@click.argument("game", type=click.Choice(list(RECIPES)))
@click.option("--out", required=True, type=Path, help="The bot file to write.")
@click.option("--steps", type=click.IntRange(1), help="Train for longer or shorter.")
@click.option("--resume", is_flag=True, help="Go on with the latest run for --out.")
def main(game: str, out: Path, steps: int | None, resume: bool) -> None:
    found, recipe = find_game(game), RECIPES[game]
    tune_torch(threads=1)
    plan = Plan(
        found,
        found.options(),
        out,
        Budget(steps=steps or recipe.steps),
        SEED,
        resume=resume,
        rivals=["expert"],
        variants=tuple(recipe.tables),
        blueprint=Blueprint(seats=6, large=True),
    )
    Run(plan, partial(SelfPlayLearner, settings=recipe.settings)).train()


if __name__ == "__main__":
    main()
