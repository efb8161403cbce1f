"""From the keywords of `cardenvs.train`, which are also the command's flags, to a run."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.extras import needs_extra
from cardenvs.core.game import Game
from cardenvs.learn.config import LEARNERS, MASKABLE_PPO, SELFPLAY, TrainConfig
from cardenvs.learn.runs.checkpoints import latest_checkpoint, load_checkpoint
from cardenvs.learn.runs.config_file import layered
from cardenvs.learn.runs.learner import Learner
from cardenvs.learn.runs.reporting import Rating
from cardenvs.learn.runs.run import Run


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM has stopped a run, which is saved and exported."""

    def __init__(self, progress: float) -> None:
        super().__init__(f"Stopped at {progress:.0%}")
        self.progress = progress


def train(
    game: Game,
    out: Path,
    keywords: Mapping[str, Any],
    file: Path | None = None,
    resume: bool = False,
    callback: Callable[[Rating], bool | None] | None = None,
) -> Rating | None:
    """The last rating; or None in a process that `torchrun` started to help the first."""
    if "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ["RANK"]):
        from cardenvs.learn.learners.workers import follow_torchrun

        follow_torchrun()
        return None
    with needs_extra("train"):
        resumed = load_checkpoint(latest_checkpoint(out)).config_in(game) if resume else None
    given = layered(game, resumed, file, keywords)
    if resumed and given["learner"] != resumed.learner:
        raise CardEnvsError(
            f"the checkpoint is for the learner {quoted(resumed.learner)}, "
            f"not {quoted(given['learner'])}"
        )
    config = TrainConfig.of(game, **given)
    if config.teacher != "expert" and not config.imitation_fraction:
        raise CardEnvsError("a teacher needs an imitation_fraction above 0, such as 0.25")
    _refuse_overridden(config, keywords)
    run = Run(config, out, learner_class(config), resume=resume, callback=callback)
    run.train()
    if run.interrupted:
        raise Interrupted(run.progress)
    return run.rating


def _refuse_overridden(config: TrainConfig, keywords: Mapping[str, Any]) -> None:
    """An option that every variant changes would come to nothing."""
    for name, field in type(config.options).model_fields.items():
        value = getattr(config.options, name)
        is_played = any(getattr(each, name) == value for each in config.option_sets)
        if keywords.get(name) is not None and value != field.default and not is_played:
            raise CardEnvsError(
                f"every variant changes {name}, so no game would have the one given"
            )


def learner_class(config: TrainConfig) -> type[Learner]:
    """Each imports the libraries that it needs."""
    with needs_extra("train"):
        if config.learner == SELFPLAY:
            from cardenvs.learn.learners.selfplay import SelfPlayLearner

            return SelfPlayLearner
        if config.learner == MASKABLE_PPO:
            from cardenvs.learn.learners.maskable_ppo import MaskablePPOLearner

            return MaskablePPOLearner
    raise CardEnvsError(
        f"there is no learner {quoted(config.learner)}; give {' or '.join(LEARNERS)}"
    )
