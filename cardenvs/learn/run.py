"""A training run of any learner: its budget, ratings, logs, checkpoints and final export."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import torch
from torch.utils.tensorboard import SummaryWriter

from cardenvs.arena.tournament import Format, play_arena
from cardenvs.bots.exported import ExportedBot
from cardenvs.bots.loading import BotSource
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import check_writable
from cardenvs.core.game import Game, Options
from cardenvs.learn import checkpoints
from cardenvs.learn.blueprint import Blueprint
from cardenvs.learn.budget import Budget, Spent
from cardenvs.learn.display import Display
from cardenvs.learn.export import export_model
from cardenvs.learn.learner import Learner, Task
from cardenvs.learn.networks import NetworkBot, chosen_device, is_finite
from cardenvs.learn.stopping import stop_requests

DEFAULT_BUDGET = Budget(minutes=3)
RIVALS = ("random", "greedy", "expert")

_RATING_GAMES, _FINAL_RATING_GAMES = 500, 4000
_RATING_SEED = 0  # the same deals every time, so that two ratings differ by less luck
_FIRST_PAUSE, _PAUSE = 5.0, 15.0  # seconds until the next rating and checkpoint
_MAX_PAUSED_SHARE = 0.05  # of the time, for options under which games are long


class Plan(NamedTuple):
    """A budget or seed of None means the resumed run's, or else the default."""

    game: Game
    options: Options
    out: Path
    budget: Budget | None = None
    seed: int | None = None
    device: str = "auto"
    resume: bool = False
    rivals: Sequence[BotSource] = RIVALS
    variants: tuple[dict[str, Any], ...] = ()  # as in Task; ratings are under `options` alone
    blueprint: Blueprint | None = None


def tune_torch(threads: int) -> None:
    """Set torch up for small networks. This affects the whole process."""
    torch.set_num_threads(threads)
    # Adam's averages for inputs that stay zero decay into denormal numbers, which are slow.
    torch.set_flush_denormal(True)


class AlreadyFinished(CardEnvsError):
    """There is nothing to resume: the budget is spent, and the bot file written."""


def _holds(plan: Plan, saved: checkpoints.Checkpoint) -> bool:
    """Whether the bot file is this checkpoint's. A run can be killed between writing the two."""
    try:
        bot = ExportedBot(plan.out, plan.game, plan.options)
    except CardEnvsError:
        return False
    return bot.metadata.provenance == saved.provenance()


class Run:
    """Building one checks everything that could fail later. `train` does the work."""

    def __init__(
        self, plan: Plan, build: Callable[[Task], Learner], display: Display | None = None
    ) -> None:
        self.plan = plan
        self.display = display or Display()
        check_writable(plan.out)
        device = chosen_device(plan.device)
        path = checkpoints.latest_checkpoint(plan.out) if plan.resume else None
        saved = self._resumed(path) if path else None
        self.budget = plan.budget or (saved.budget if saved else DEFAULT_BUDGET)
        self.spent = saved.spent if saved else Spent()
        if saved and self.progress == 1 and _holds(plan, saved):
            raise AlreadyFinished(
                f"that run has had its {self.budget} ({self.spent.steps:,} steps in "
                f"{self.spent.seconds / 60:.2f} minutes); give a larger total to go on"
            )
        self.task = Task(
            plan.game,
            plan.options,
            saved.seed if saved else checked_seed(plan.seed),
            device,
            plan.variants,
            saved.network if saved else plan.blueprint,
        )
        self.learner = build(self.task)
        if saved:
            saved.restore(self.learner)
        self.folder = path.parent if path else checkpoints.new_run_folder(plan.out)

    def _resumed(self, path: Path) -> checkpoints.Checkpoint:
        self.display.say(f"Resuming {path}. {checkpoints.CAUTION}")
        saved = checkpoints.load_checkpoint(path)
        saved.require(self.plan.game, self.plan.options)
        if self.plan.seed not in (None, saved.seed):
            raise CardEnvsError(f"the checkpoint has seed {saved.seed}, not {self.plan.seed}")
        if saved.variants != self.plan.variants:
            raise CardEnvsError("the checkpoint trained with another --learner or --players")
        return saved

    @property
    def progress(self) -> float:
        return self.budget.progress(self.spent)

    def train(self) -> bool:
        """Train, save and export. Returns False if it was told to stop early."""
        game, options, seed, device, *_ = self.task
        sizes = {table.players for table in self.task.tables}
        players = f"{min(sizes)} to {max(sizes)}" if len(sizes) > 1 else min(sizes)
        say = self.display.say
        say(f"Training {game.id}, {players} players, for {self.budget} on {device}.")
        say(f"Seed {seed}. Checkpoint and TensorBoard logs: {self.folder}")
        say("A step is one decision of the learner; forced moves are skipped.")
        say("Ctrl-C keeps the work.")
        say(
            f"Ratings are at {options.players} players; an equal share is {1 / options.players:.3f}"
        )
        self._rate(options.players)  # compiles the game before the clock starts
        # After a crash the logs run past the checkpoint; purge_step hides that part.
        log = SummaryWriter(str(self.folder), purge_step=self.spent.steps + 1)
        with stop_requests() as stop, log:
            with self.display.running():
                self._learn(stop, log)
            saved = self._save()
            if not stop.is_set():
                self._report(log, _FINAL_RATING_GAMES)
            say("Checkpoint saved. Exporting...")
            network = self.learner.network()
            tables = self.task.tables
            export_model(network, self.plan.out, game, tables, provenance=saved.provenance())
        say(f"Wrote {self.plan.out}")
        return self.progress == 1

    def _learn(self, stop: Event, log: SummaryWriter) -> None:
        origin = time.monotonic() - self.spent.seconds
        next_pause = self.spent.seconds + _FIRST_PAUSE
        while self.progress < 1 and not stop.is_set():
            if self.spent.seconds >= next_pause:
                self._save()
                self._report(log, _RATING_GAMES)
                took = time.monotonic() - origin - self.spent.seconds
                next_pause = self.spent.seconds + max(_PAUSE, took / _MAX_PAUSED_SHARE)
            figures = self.learner.improve(self.progress)
            self._require_finite_weights()
            self.spent = Spent(self.learner.steps, time.monotonic() - origin)
            figures["time/steps_per_second"] = self.spent.steps / self.spent.seconds
            for name, value in figures.items():
                log.add_scalar(name, value, self.spent.steps)
            self.display.advance(self.progress, self.spent)

    def _require_finite_weights(self) -> None:
        if not is_finite(self.learner.network()):
            raise CardEnvsError(
                f"training diverged: after {self.learner.steps:,} steps the weights are NaN or "
                "infinite. Any earlier checkpoint and bot file are kept"
            )

    def _rate(self, games: int) -> dict[str, float]:
        """The win share of the network's best moves against a table of each rival."""
        game, options, *_ = self.task
        bot = NetworkBot(self.learner.network())
        reports = [
            play_arena(game, options, [bot, rival], Format(games, seed=_RATING_SEED))
            for rival in self.plan.rivals
        ]
        return {report.results[1].bot: report.results[0].win_share for report in reports}

    def _report(self, log: SummaryWriter, games: int) -> None:
        shares = self._rate(games)
        for rival, share in shares.items():
            log.add_scalar(f"win_share/{rival}", share, self.spent.steps)
        log.flush()
        self.display.rated(self.progress, self.spent, shares)

    def _save(self) -> checkpoints.Checkpoint:
        game, options, seed, _, variants, _ = self.task
        saved = checkpoints.Checkpoint(
            env=game.id,
            layout=game.observation.hash,
            options=options.model_dump(mode="json"),
            variants=variants,
            network=self.task.chosen_blueprint,
            seed=seed,
            budget=self.budget,
            steps=self.spent.steps,
            seconds=self.spent.seconds,
            learner=self.learner.name,
            state=self.learner.state_dict(),
        )
        saved.save(self.folder / checkpoints.FILE_NAME)
        return saved
