"""A run's saved state, and the folders that hold it."""

import io
import itertools
import zipfile
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, Literal

import pydantic
import torch

from cardenvs.bots.fit import differences, require_game
from cardenvs.core.errors import CardEnvsError, explained, printable, quoted, require_version
from cardenvs.core.files import is_file, replacing
from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.modules import is_finite
from cardenvs.learn.networks.stored_names import current_name
from cardenvs.learn.runs.budget import Budget, Spent
from cardenvs.learn.runs.learner import Learner

FORMAT = "cardenvs-checkpoint"
FORMAT_VERSION = 2
FILE_NAME = "checkpoint.pt"


class Checkpoint(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    format: Literal["cardenvs-checkpoint"] = "cardenvs-checkpoint"
    version: int = FORMAT_VERSION
    env: str
    layout: str
    options: dict[str, Any]
    variants: tuple[dict[str, Any], ...] = ()  # as in Task
    network: NetworkConfig
    seed: int = pydantic.Field(ge=0)
    budget: Budget
    steps: int = pydantic.Field(ge=0)
    seconds: float = pydantic.Field(ge=0)
    learner: str
    state: dict[str, Any]
    # Version 1 lacks these.
    settings: dict[str, Any] = {}
    ratings: dict[str, Any] = {}  # against whom, and how often
    workers: int = 1
    hardware: dict[str, Any] = {}  # the device, threads and workers, if the user chose them
    init: str | None = None  # as it was given
    parent: dict[str, Any] | None = None

    @property
    def spent(self) -> Spent:
        return Spent(self.steps, self.seconds)

    def save(self, path: Path) -> None:
        # Torch's own writer would turn a full disk into an error about file positions.
        contents = io.BytesIO()
        torch.save(self.model_dump(exclude={"state"}) | {"state": self.state}, contents)
        with replacing(path) as draft:
            draft.write_bytes(contents.getvalue())

    def options_in(self, game: Game) -> Options:
        """Refuses any game but its own."""
        require_game("the checkpoint", self.env, self.layout, game)
        return game.checked_options(self.options, stored=True)

    def trained_under(self, game: Game) -> list[Options]:
        return self._shaped(game).varied(self.variants)

    def _shaped(self, game: Game) -> Options:
        """With the learner's own shaping, which a value head's reader must know."""
        shaping = self.options.get("shaping") or self.settings.get("shaping", 0.0)
        return self.options_in(game).model_copy(update={"shaping": shaping})

    def require(self, game: Game, options: Options) -> None:
        if changed := differences([self.options_in(game), self._shaped(game)], options):
            raise CardEnvsError(f"the checkpoint trained with {'; '.join(changed.values())}")

    def require_learner(self, name: str) -> None:
        if name != self.learner:
            raise CardEnvsError(
                f"the checkpoint is for the learner {self.learner!r:.40}, not {name!r}"
            )

    def require_parent(self, init: Any) -> None:
        """The command that began the run may be repeated, but a run has only one start."""
        given, own = (PurePath(str(each)).name.lower() for each in (init, self.init))
        if isinstance(init, str | PathLike) and given not in (own, own.rpartition("-v")[0]):
            raise CardEnvsError(f"the checkpoint did not start from {quoted(str(init))}")

    def require_settings(self, settings: dict[str, Any]) -> None:
        for name, value in self.settings.items():
            if settings.get(name) != value:
                raise CardEnvsError(
                    f"the checkpoint trained with {name}={quoted(value)}, not "
                    f"{quoted(settings.get(name))}; to change it, start a new run with --init"
                )

    def restore(self, learner: Learner) -> None:
        self.require_learner(learner.name)
        try:
            learner.load_state_dict(self.state)
        except (KeyError, RuntimeError, TypeError, ValueError):
            raise CardEnvsError(
                f"the checkpoint's weights do not fit this version's {learner.name} learner"
            ) from None
        if not is_finite(learner.network()):
            raise CardEnvsError("the checkpoint's weights are NaN or infinite")

    def provenance(self) -> dict[str, Any]:
        """What an exported file records of its training. It names files without their folders."""
        settings = dict(self.settings)
        if pool := settings.get("opponents"):
            settings["opponents"] = [[PurePath(bot).name, weight] for bot, weight in pool.items()]
        if teacher := settings.get("teacher"):
            settings["teacher"] = PurePath(teacher).name
        origin = {"settings": settings, "workers": self.workers, "parent": self.parent}
        return {
            **self.model_dump(include={"learner", "network", "seed", "steps"}, exclude_none=True),
            "seconds": round(self.seconds, 1),
            **(origin if self.settings else {}),
        }


def looks_like_checkpoint(path: Path) -> bool:
    return is_file(path) and zipfile.is_zipfile(path)


def load_checkpoint(path: Path) -> Checkpoint:
    subject = printable(str(path))
    with path.open("rb") as file:
        try:
            # An unknown file gets the one message below, without torch's advice.
            saved = torch.load(file, "cpu", weights_only=True) if zipfile.is_zipfile(path) else None
        except Exception:  # unpickling can raise anything
            saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise CardEnvsError(f"{subject} is not a checkpoint, or it is damaged or cut short")
    require_version(subject, "checkpoint", saved.get("version"), FORMAT_VERSION)
    with explained(f"{subject} is damaged"):
        if saved["version"] == 1:
            saved["state"] = _with_current_names(saved.get("state"))
        return Checkpoint.model_validate(saved)


def _with_current_names(state: Any) -> Any:
    if not isinstance(state, dict):
        return state
    return {
        current_name(key) if isinstance(key, str) else key: _with_current_names(value)
        for key, value in state.items()
    }


def _run_folders(out: Path) -> dict[int, Path]:
    """Those of `bot.onnx` are `runs/bot-1`, `runs/bot-2` and so on, beside it."""
    found = {}
    for folder in (out.parent / "runs").glob("*"):
        stem, _, number = folder.name.rpartition("-")
        if stem == out.stem and number.isdecimal():
            found[int(number)] = folder
    return found


def new_run_folder(out: Path) -> Path:
    """A new run never writes over an earlier one's checkpoint."""
    runs = out.parent / "runs"
    try:
        runs.mkdir(exist_ok=True)
        for number in itertools.count(max(_run_folders(out), default=0) + 1):
            folder = runs / f"{out.stem}-{number}"
            try:
                folder.mkdir()
                break
            except FileExistsError:  # another run took it just now
                continue
    except OSError as error:
        raise CardEnvsError(
            printable(f"cannot make a folder in {runs}: {error.strerror}")
        ) from None
    return folder


def find_checkpoint(out: Path) -> Path | None:
    for _, folder in sorted(_run_folders(out).items(), reverse=True):
        if (folder / FILE_NAME).is_file():
            return folder / FILE_NAME
    return None


def latest_checkpoint(out: Path) -> Path:
    if found := find_checkpoint(out):
        return found
    wanted = out.parent / "runs" / f"{out.stem}-N" / FILE_NAME
    raise CardEnvsError(f"there is nothing to resume: no {printable(str(wanted))}")
