"""A training run of any learner: its budget, ratings, logs, checkpoints and final export."""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import torch

from cardenvs.arena.tournament import ArenaConfig, play_arena
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.loading import BotSource
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import CAUTION, check_writable, replacing
from cardenvs.core.game import Game, Options
from cardenvs.learn.export import export_model
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.modules import NetworkBot, chosen_device, games_device, is_finite
from cardenvs.learn.request import EVAL_OPPONENTS
from cardenvs.learn.runs import checkpoints
from cardenvs.learn.runs.budget import Budget, Spent
from cardenvs.learn.runs.config_file import save_config
from cardenvs.learn.runs.display import Display
from cardenvs.learn.runs.launching import leading
from cardenvs.learn.runs.learner import Learner, Task, with_shaping
from cardenvs.learn.runs.logs import Logs
from cardenvs.learn.runs.parents import Parent
from cardenvs.learn.runs.stopping import stop_requests
from cardenvs.learn.runs.workers import WorkerLost, Workers
from cardenvs.learn.settings import SETTINGS, as_data, stored_name

DEFAULT_BUDGET = Budget(minutes=3)

_RATING_GAMES, _FINAL_RATING_GAMES = 500, 4000
_RATING_SEED = 0  # the same deals every time, so that two ratings differ by less luck
_FIRST_PAUSE, _PAUSE = 5.0, 15.0  # seconds until the next rating and checkpoint
_MAX_PAUSED_SHARE = 0.05  # of the time, for options under which games are long


class RunConfig(NamedTuple):
    """A budget or seed of None means the resumed run's, or else the default."""

    game: Game
    options: Options
    out: Path
    budget: Budget | None = None
    seed: int | None = None
    device: str = "auto"
    resume: bool = False
    eval_opponents: Sequence[BotSource] = EVAL_OPPONENTS
    variants: tuple[dict[str, Any], ...] = ()  # as in Task; ratings are under `options` alone
    network_config: NetworkConfig | None = None
    workers: int = 1
    parent: Parent | None = None
    rating_seconds: float | None = None
    callback: "Callable[[Rating], bool | None] | None" = None  # False stops the run
    hardware: dict[str, Any] | None = None  # as in Checkpoint


class Rating(NamedTuple):
    """How a run stands. The shares are of its best moves against a table of each opponent."""

    steps: int
    seconds: float
    progress: float  # from 0 to 1
    win_shares: dict[str, float]
    metrics: dict[str, float]  # of the latest update


class AlreadyFinished(CardEnvsError):
    """There is nothing to resume: the budget is spent, and the bot file written."""


def _holds(config: RunConfig, saved: checkpoints.Checkpoint) -> bool:
    """Whether the bot file is this checkpoint's. A run can be killed between writing the two."""
    try:
        bot = ExportedBot(config.out, config.game, config.options)
    except CardEnvsError:
        return False
    ours, theirs = saved.provenance(), bot.metadata.provenance
    return all(ours[key] == theirs.get(key) for key in ("learner", "seed", "steps", "seconds"))


class Run:
    """Building one checks everything that could fail later. `train` does the work."""

    def __init__(
        self, config: RunConfig, build: Callable[[Task], Learner], display: Display | None = None
    ) -> None:
        self.config = config
        self.display = display or Display()
        check_writable(config.out)
        device = chosen_device(config.device)
        path = checkpoints.latest_checkpoint(config.out) if config.resume else None
        saved = self._resumed(path) if path else None
        self.budget = config.budget or (saved.budget if saved else DEFAULT_BUDGET)
        self.spent = saved.spent if saved else Spent()
        if saved and self.progress == 1 and _holds(config, saved):
            raise AlreadyFinished(
                f"that run has had its {self.budget} ({self.spent.steps:,} steps in "
                f"{self.spent.seconds / 60:.2f} minutes); give a larger total to go on"
            )
        self.task = Task(
            config.game,
            config.options,
            saved.seed if saved else checked_seed(config.seed),
            device,
            config.variants,
            saved.network if saved else config.network_config,
            games_device(config.device),
            Workers(size=config.workers),
        )
        self._build, self.learner = build, build(self.task)
        self._origin: dict[str, Any] = {}
        if saved:
            saved.restore(self.learner)
            self._origin = {"init": saved.init, "parent": saved.parent}
        elif parent := config.parent:
            self.learner.network().load_state_dict(parent.network.state_dict())
            self._origin = {"init": parent.source, "parent": parent.identity}
        self._evaluate(config.options.players)  # compiles the game before the clock starts
        self._metrics: dict[str, float] = {}
        self.rating: Rating | None = None
        self.interrupted = False  # by a signal
        self.folder = path.parent if path else checkpoints.new_run_folder(config.out)

    def _resumed(self, path: Path) -> checkpoints.Checkpoint:
        self.display.say(f"Resuming {path}. {CAUTION}")
        saved = checkpoints.load_checkpoint(path)
        saved.require(self.config.game, self.config.options)
        if self.config.seed not in (None, saved.seed):
            raise CardEnvsError(f"the checkpoint has seed {saved.seed}, not {self.config.seed}")
        if saved.variants != self.config.variants:
            raise CardEnvsError("the checkpoint trained with another --learner or --players")
        return saved

    @property
    def progress(self) -> float:
        return self.budget.progress(self.spent)

    def train(self) -> bool:
        """Train, save and export. Returns False if it was told to stop early."""
        game, options, seed, device, *_ = self.task
        sizes = {each.players for each in self.task.option_sets}
        players = f"{min(sizes)} to {max(sizes)}" if len(sizes) > 1 else min(sizes)
        say = self.display.say
        workers = f", with {self.config.workers} workers" if self.config.workers > 1 else ""
        say(f"Training {game.id}, {players} players, for {self.budget} on {device}{workers}.")
        say(f"Seed {seed}. Checkpoint and TensorBoard logs: {self.folder}")
        say("A step is one decision of the learner; forced moves are skipped.")
        say("Ctrl-C keeps the work.")
        say(
            f"Ratings are at {options.players} players; an equal share is {1 / options.players:.3f}"
        )
        if self.config.out.exists() and not self.config.resume:
            say(f"{self.config.out} already exists. It will be replaced, and a copy of it kept.")
        with stop_requests() as stop, closing(Logs(self.folder, self.spent.steps)) as log:
            try:
                with leading(self._build, self.task, self.learner), self.display.running():
                    self._learn(stop, log)
            except WorkerLost as error:
                if not stop.is_set():  # torchrun passes a signal on to every worker
                    self._save()
                    raise WorkerLost(f"{error}. The work is saved; add --resume to go on") from None
            saved = self._save()
            if self.progress == 1 and not stop.is_set():
                self._report(log, _FINAL_RATING_GAMES)
            say("Checkpoint saved. Exporting...")
            network = self.learner.network()
            out, option_sets = self.config.out, saved.trained_under(game)
            self._keep_earlier_bot()
            export_model(network, out, game, option_sets, provenance=saved.provenance())
            say(f"Wrote {out}")
        self.interrupted = stop.is_set()
        return self.progress == 1

    def _keep_earlier_bot(self) -> None:
        out = self.config.out
        if out.exists() and (earlier := out.read_bytes()):
            copy = self.folder / f"replaced-{hashlib.sha256(earlier).hexdigest()[:8]}{out.suffix}"
            with replacing(copy) as draft:
                draft.write_bytes(earlier)
            self.display.say(f"The earlier {out} is kept as {copy}")

    def _learn(self, stop: Event, log: Logs) -> None:
        origin = time.monotonic() - self.spent.seconds
        next_pause = self.spent.seconds + (self.config.rating_seconds or _FIRST_PAUSE)
        while self.progress < 1 and not stop.is_set():
            if self.spent.seconds >= next_pause:
                self._save()
                if not self._report(log, _RATING_GAMES):
                    return
                took = time.monotonic() - origin - self.spent.seconds
                pause = self.config.rating_seconds or max(_PAUSE, took / _MAX_PAUSED_SHARE)
                next_pause = self.spent.seconds + took + pause
            self._metrics = metrics = self.learner.improve(self.task.workers.shared(self.progress))
            self._require_finite_weights()
            self.spent = Spent(self.learner.steps, time.monotonic() - origin)
            metrics["time/steps_per_second"] = self.spent.steps / self.spent.seconds
            log.add(metrics, self.spent.steps)
            self.display.advance(self.progress, self.spent)

    def _require_finite_weights(self) -> None:
        if not is_finite(self.learner.network()):
            raise CardEnvsError(
                f"training diverged: after {self.learner.steps:,} steps the weights are NaN or "
                "infinite. Any earlier checkpoint and bot file are kept"
            )

    def _evaluate(self, games: int) -> dict[str, float]:
        """The win share of the network's best moves against a table of each opponent."""
        game, options, *_ = self.task
        bot = NetworkBot(self.learner.network())
        reports = [
            play_arena(game, options, [bot, opponent], ArenaConfig(games, seed=_RATING_SEED))
            for opponent in self.config.eval_opponents
        ]
        return {report.results[1].bot: report.results[0].win_share for report in reports}

    def _report(self, log: Logs, games: int) -> bool:
        """Returns whether the callback lets the run go on."""
        shares = self._evaluate(games)
        log.add({f"win_share/{bot}": share for bot, share in shares.items()}, self.spent.steps)
        log.flush()
        self.display.rated(self.progress, self.spent, shares)
        self.rating = Rating(*self.spent, self.progress, shares, self._metrics)
        verdict = self.config.callback(self.rating) if self.config.callback else None
        return verdict is None or bool(verdict)

    def _settings(self) -> dict[str, Any]:
        settings: Any = getattr(self.learner, "settings", None)
        if type(settings) not in SETTINGS.values():
            return {}
        return as_data(settings) | {
            "shaping": with_shaping(self.task.options, settings.shaping).shaping
        }

    def _rating_settings(self) -> dict[str, Any]:
        opponents = list(map(stored_name, self.config.eval_opponents))
        return {"eval_opponents": opponents, "rating_seconds": self.config.rating_seconds}

    def _save(self) -> checkpoints.Checkpoint:
        game, options, seed, _, variants, *_ = self.task
        saved = checkpoints.Checkpoint(
            env=game.id,
            layout=game.observation.hash,
            options=options.model_dump(mode="json"),
            variants=variants,
            network=self.task.chosen_config,
            seed=seed,
            budget=self.budget,
            steps=self.spent.steps,
            seconds=self.spent.seconds,
            learner=self.learner.name,
            state=self.learner.state_dict(),
            settings=self._settings(),
            workers=self.config.workers,
            ratings=self._rating_settings(),
            hardware=self.config.hardware or {},
            **self._origin,
        )
        saved.save(self.folder / checkpoints.FILE_NAME)
        flags = {"device": self.config.device, "threads": torch.get_num_threads()}
        save_config(self.folder, saved, game, **flags)
        return saved
