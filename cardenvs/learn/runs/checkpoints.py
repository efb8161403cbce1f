"""A run's saved state, and the folders that hold it."""

import itertools
import re
import zipfile
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

import numpy as np
import pydantic

from cardenvs.bots.fit import differences, require_game
from cardenvs.core.errors import CardEnvsError, explained, printable, require_version
from cardenvs.core.extras import MissingExtraError, needs_extra
from cardenvs.core.files import CAUTION, can_run_code, is_file, replacing
from cardenvs.core.game import Game, Options
from cardenvs.engine.network.weights import SparseWeights
from cardenvs.learn.config import TrainConfig, settings_of
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.stored_names import current_name
from cardenvs.learn.runs import archives

if TYPE_CHECKING:
    from cardenvs.learn.networks.actor_critic import ActorCritic

FORMAT = "cardenvs-checkpoint"
FORMAT_VERSION = 3
FILE_NAME = "checkpoint.pt"


class Checkpoint(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    format: Literal["cardenvs-checkpoint"] = "cardenvs-checkpoint"
    version: int = FORMAT_VERSION
    env: str
    layout: str
    features: str | None = None  # the hash of those that a sparse network reads
    options: dict[str, Any]
    network: NetworkConfig
    config: dict[str, Any]  # the rest of the TrainConfig, with each bot by its name
    steps: int = pydantic.Field(ge=0)
    seconds: float = pydantic.Field(ge=0)
    workers: int = 1
    parent: dict[str, Any] | None = None
    state: dict[str, Any]  # the learner's, with the network's weights under "network"

    def save(self, path: Path) -> None:
        contents = archives.packed(self.model_dump(exclude={"state"}) | {"state": self.state})
        with replacing(path) as draft:
            draft.write_bytes(contents)

    def config_in(self, game: Game) -> TrainConfig:
        """Refuses any game but its own."""
        require_game("the checkpoint", self.env, self.layout, game)
        if self.features not in (None, features_of(self.network, game)):
            raise CardEnvsError(f"the checkpoint's network reads other features than {game.id}'s")
        options = game.checked_options(self.options, stored=True)
        kind, width = self.network.shape(game, options)
        fields = {name: value for name, value in self.config.items() if value is not None}
        fields |= {"network": kind, "width": width, "seats": self.network.seats}
        if kind == "sparse":
            fields["depth"] = self.network.sparse_depth
        with explained("the checkpoint is damaged"):
            return TrainConfig.model_validate(fields | {"game": game, "options": options})

    def trained_under(self, game: Game) -> list[Options]:
        return self.config_in(game).option_sets

    def require(self, game: Game, options: Options) -> None:
        config = self.config_in(game)
        shaped = config.options.model_copy(update={"shaping": config.shaping or 0.0})
        if changed := differences([config.options, shaped], options):
            raise CardEnvsError(f"the checkpoint trained with {'; '.join(changed.values())}")

    def provenance(self) -> dict[str, Any]:
        """What an exported file records of its training. It names files without their folders."""
        config, learner = self.config, self.config.get("learner", "")
        used = without_unused_bots(config)
        settings = {name: used[name] for name in settings_of(learner) if used.get(name) is not None}
        if pool := settings.get("opponents"):
            settings["opponents"] = [
                [PurePath(bot).name, weight] for bot, weight in pool.items() if weight
            ]
        if teacher := settings.get("teacher"):
            settings["teacher"] = PurePath(teacher).name
        origin = {"settings": settings, "workers": self.workers, "parent": self.parent}
        return {
            "learner": learner,
            "network": self.network.model_dump(exclude_none=True),
            "seed": config.get("seed"),
            "steps": self.steps,
            "seconds": round(self.seconds, 1),
            **(origin if settings else {}),
        }


def without_unused_bots(config: dict[str, Any]) -> dict[str, Any]:
    """A stored config without the teacher or the pool, if that never has a part in the run."""
    unused = set()
    if config.get("opponent_share") == 0:
        unused |= {"opponents", "opponent_share"}
    if not config.get("imitation_fraction"):
        unused.add("teacher")
    return {name: value for name, value in config.items() if name not in unused}


def features_of(network: NetworkConfig, game: Game) -> str | None:
    return game.sparse_features.layout.hash if network.kind == "sparse" else None


def saved_network(saved: Checkpoint, game: Game) -> "ActorCritic":
    with needs_extra("train"):
        from cardenvs.learn.networks.modules import as_tensors, is_finite

    network = saved.network.build(game, saved.config_in(game).options)
    try:
        network.load_state_dict(as_tensors(saved.state["network"]))
    except (KeyError, RuntimeError, TypeError):
        raise CardEnvsError("the checkpoint's weights do not fit its network") from None
    if not is_finite(network):
        raise CardEnvsError("the checkpoint's weights are NaN or infinite")
    return network


def saved_sparse_weights(saved: Checkpoint, game: Game) -> SparseWeights:
    """Those of a sparse network's checkpoint, for which no torch is needed."""
    saved.config_in(game)
    shape = saved.network.model_dump(include={"width", "depth"}, exclude_none=True)
    weights = SparseWeights(game, **shape)
    try:
        weights.assign(saved.state["network"])
    except (AttributeError, CardEnvsError, KeyError, TypeError, ValueError):
        raise CardEnvsError("the checkpoint's weights do not fit its network") from None
    if not np.isfinite(weights.rows).all():
        raise CardEnvsError("the checkpoint's weights are NaN or infinite")
    return weights


def looks_like_checkpoint(path: Path) -> bool:
    return is_file(path) and zipfile.is_zipfile(path)


def with_caution(path: Path) -> str:
    """Its name, to end the sentence that says that it is being opened."""
    return f"{path}. {CAUTION}" if can_run_code(path) else str(path)


def load_checkpoint(path: Path) -> Checkpoint:
    """Its state holds arrays where the learner's held tensors."""
    subject = printable(str(path))
    with path.open("rb") as file:
        try:
            saved = _contents(file)
        except MissingExtraError as error:
            raise MissingExtraError(f"{subject} was written by torch, and {error}") from None
        except Exception:  # a damaged file can raise anything
            saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise CardEnvsError(f"{subject} is not a checkpoint, or it is damaged or cut short")
    require_version(subject, "checkpoint", saved.get("version"), FORMAT_VERSION)
    try:
        current = saved if saved["version"] == FORMAT_VERSION else _migrated(saved)
    except (AttributeError, KeyError, TypeError):
        raise CardEnvsError(f"{subject} is damaged") from None
    with explained(f"{subject} is damaged"):
        return Checkpoint.model_validate(current)


def _contents(file: BinaryIO) -> Any:
    """Torch wrote versions 1 and 2."""
    with zipfile.ZipFile(file) as archive:
        is_pickled = any(name.endswith("/data.pkl") for name in archive.namelist())
    file.seek(0)
    if not is_pickled:
        return archives.unpacked(file)
    with needs_extra("train"):
        import torch

    return archives.with_arrays(torch.load(file, "cpu", weights_only=True))


def _migrated(old: dict[str, Any]) -> dict[str, Any]:
    """Version 2 spread the config over several keys. Version 1 lacked some of those."""
    saved = dict(old)
    config = {key: saved.pop(key) for key in ("learner", "seed", "variants")}
    config["init"] = saved.pop("init", None)
    for part in ("budget", "settings", "ratings", "hardware"):
        config |= saved.pop(part, {})
    if shaping := old["options"].get("shaping"):
        config["shaping"] = shaping
    state = _with_current_names(old["state"]) if old["version"] == 1 else old["state"]
    if config["learner"] == "maskable-ppo":
        policy = state["parameters"]["policy"]
        state["network"] = {name.removeprefix("network."): each for name, each in policy.items()}
    options = old["options"] | {"shaping": 0.0}
    return saved | {"options": options, "config": with_release_2_bots(config), "state": state}


def _with_current_names(state: Any) -> Any:
    if isinstance(state, list):
        return list(map(_with_current_names, state))
    if not isinstance(state, dict):
        return state
    return {
        current_name(key) if isinstance(key, str) else key: _with_current_names(value)
        for key, value in state.items()
    }


def with_release_2_bots(config: dict[str, Any]) -> dict[str, Any]:
    """Its files said `champion` and `master`, and meant version 1. Release 1's named no bots."""
    keys = config.keys() & {"init", "teacher", "opponents", "eval_opponents"}
    return config | {key: at_version(config[key], 1) for key in keys}


def at_version(bots: Any, version: int) -> Any:
    """Each `champion` or `master` among them that names no version gets this one."""
    if isinstance(bots, dict):
        return {at_version(bot, version): weight for bot, weight in bots.items()}
    if isinstance(bots, list | tuple):
        return [at_version(bot, version) for bot in bots]
    if not isinstance(bots, str) or (is_file(bots) and bots.lower() != "champion"):
        return bots
    # The text may be a whole pool, such as "self:3, master@8:1".
    unversioned = r"(?i)((?:^|[,+])\s*(?:champion|master))(?=(@\d+)?\s*($|[,:+]))"
    return re.sub(unversioned, rf"\1-v{version}", bots)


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
