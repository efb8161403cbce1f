"""Train a game's champion, by the recipe of the one in `policies/`.

Each stage starts from the bot file of the one before, which is written beside --out.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from held_out_rules import strips

import cardenvs
from cardenvs.learn.runs.checkpoints import find_checkpoint
from cardenvs.learn.runs.run import AlreadyFinished


def at(*sizes: int, **options: Any) -> list[dict[str, Any]]:
    """Variants of the game. One that is listed twice gets twice the games."""
    return [{"players": size, **options} for size in sizes]


RANDOM_RULES = strips(held_out=False)
ZOOMOUT = [
    *at(2) * 34,
    *at(3, 4, 5, 6) * 3,
    *at(2, rules=RANDOM_RULES) * 5,
    *at(4, rules=RANDOM_RULES) * 2,
    *at(2, rules="beginner"),
    *at(3, rules="advanced"),
    *at(2, wild_in_race=True, rounds=1) * 2,
    *at(5, wild_in_race=True, rounds=7, rules=RANDOM_RULES),
    *at(2, manual_calls=[0, 1], rounds=5),
    *at(4, manual_calls=[0, 2], forget=[0.3], notice=[0.7], rounds=2),
    *at(6, manual_calls=[0, 1, 2, 3, 4, 5], rules="beginner"),
    *at(2, forget=[0.1, 0.3], speeds=[1, 3], rounds=4) * 2,
    *at(3, speeds=[1, 2, 4], rules=RANDOM_RULES, rounds=10),
]
ANIMAL_RUMMY = [
    *at(2) * 13,
    *at(3, 4, 5, 6) * 3,
    *at(2, deck=(6, 8)),
    *at(2, 4, deck=(12, 4)),
    *at(2, 3, deck=(16, 3)),
    *at(5, deck=(4, 12)),
    *at(2, deck=(3, 16)),
]

COMMON = {
    "seed": 1,
    "workers": 1,
    "network": "combined",
    "width": 32,
    "shaping": 0.0,  # so that the value head gives win shares
    "value_coef": 1.0,
    "rollout_steps": 16,
    "eval_opponents": ["greedy"],
    "rating_seconds": 300,
}
IMITATION = {
    "steps": 4_000_000,
    "num_envs": 2048,
    "imitation_fraction": 1.0,
    "learning_rate": (4e-3, 5e-4),
    "entropy_coef": 0.0,
    "gae_lambda": 0.7,
}
SELF_PLAY = {
    "steps": 50_000_000,
    "num_envs": 4096,
    "minibatch_size": 4096,
    "learned_share": 0.5,
    "learning_rate": (3e-3, 0.0),
    "entropy_coef": (0.014, 0.003),
    "gae_lambda": 0.55,
}
REFINEMENT = {
    "seed": 2,  # the first would repeat the earlier stage's deals
    "steps": 60_000_000,
    "learning_rate": (1.5e-3, 0.0),
    "entropy_coef": (0.008, 0.002),
}
ZOOMOUT_PLAY = SELF_PLAY | {"variants": ZOOMOUT}
RUMMY_PLAY = SELF_PLAY | {"variants": ANIMAL_RUMMY, "opponent_share": 0.6, "gae_lambda": 0.5}
RECIPES = {
    "zoomout": [
        IMITATION | {"variants": ZOOMOUT, "teacher": "champion-v0"},
        ZOOMOUT_PLAY,
        ZOOMOUT_PLAY | REFINEMENT,
    ],
    "animal_rummy": [
        IMITATION | {"variants": ANIMAL_RUMMY, "teacher": "expert"},
        RUMMY_PLAY,
        RUMMY_PLAY | REFINEMENT,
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
