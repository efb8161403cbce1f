"""From the keywords of `cardenvs.train`, which are also the command's flags, to a run."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch

from cardenvs.bots.fit import check_options
from cardenvs.core.cores import usable_cores
from cardenvs.core.errors import CardEnvsError, printable, quoted
from cardenvs.core.files import CAUTION, as_path
from cardenvs.core.game import Game, Options
from cardenvs.learn import settings as all_settings
from cardenvs.learn.learners.registry import LEARNERS, saved_network
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.networks.modules import chosen_device, games_device, tuned_torch
from cardenvs.learn.request import DEFAULT_LEARNER, MAX_WORKERS, Request, checked_request
from cardenvs.learn.runs import checkpoints, launching, parents
from cardenvs.learn.runs.budget import Budget, chosen_budget
from cardenvs.learn.runs.checkpoints import Checkpoint
from cardenvs.learn.runs.display import Display
from cardenvs.learn.runs.learner import Learner, Task
from cardenvs.learn.runs.parents import Parent
from cardenvs.learn.runs.run import Rating, Run, RunConfig
from cardenvs.learn.settings import SETTINGS, NetworkSettings, changed

_LEAST_GAMES, _LEAST_STEPS = 512, 250_000  # that make a worker worth its start and its messages
_GPU_GAMES = 32_768  # for each card, so that each small kernel has much to do
_WARM_START = {"learning_rate": (3e-4, 0.0), "entropy_coef": (0.003, 0.003)}
_SAFE_WARM_RATE = 3e-3


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM has stopped a run, which is saved and exported."""

    def __init__(self, progress: float) -> None:
        super().__init__(f"Stopped at {progress:.0%}")
        self.progress = progress


def train(
    game: Game,
    out: Path,
    given: Mapping[str, Any],
    callback: Callable[[Rating], bool | None] | None = None,
    resume: bool = False,
    display: Display | None = None,
) -> Rating | None:
    """The last rating; or None in a process that `torchrun` started to help the first."""
    request = checked_request(given)
    if not (callback is None or callable(callback)):
        raise CardEnvsError(f"callback must be a function, not {quoted(callback)}")
    if (workers := launching.torchrun_workers()) and workers.rank:
        launching.follow(workers, chosen_device(request.device).type)
        return None
    saved = checkpoints.load_checkpoint(checkpoints.latest_checkpoint(out)) if resume else None
    if saved:
        request = checked_request({**saved.ratings, **saved.hardware, **given})
    hardware = request.model_dump(include={"device", "threads", "workers"}, exclude_unset=True)
    with tuned_torch(request.threads):
        display = display or Display()
        config, build = _planned(game, out, request, given, saved, display)
        run = Run(config._replace(callback=callback, hardware=hardware), build, display)
        run.train()
    if run.interrupted:
        raise Interrupted(run.progress)
    return run.rating


def _planned(
    game: Game,
    out: Path,
    request: Request,
    given: Mapping[str, Any],
    saved: Checkpoint | None,
    display: Display,
) -> tuple[RunConfig, Callable[[Task], Learner]]:
    learner = request.learner or (saved.learner if saved else DEFAULT_LEARNER)
    if learner not in SETTINGS:
        raise CardEnvsError(f"the checkpoint is for an unknown learner, {learner!r:.40}")
    if saved:
        saved.require_learner(learner)
        saved.require_parent(request.init)
    names = [*Request.model_fields, *game.options.model_fields, *vars(NetworkSettings())]
    all_settings.refuse_unknown(given, {*names, *vars(SETTINGS[learner]())}, learner)

    options = _options(game, given, saved)
    variants = _variants(game, request, given, saved)
    for variant in request.variants or ():
        game.checked_options(options.model_dump(exclude_unset=True) | variant)
    if variants and learner != "selfplay":
        raise CardEnvsError(f"{learner} plays under one set of options; selfplay takes variants")
    is_warm = request.init is not None and not saved
    parent = _parent(request.init, game, options, display) if is_warm else None
    settings = _settings(learner, given, saved, parent)
    budget = chosen_budget(request.minutes, request.steps)
    is_sized = "num_envs" in given or saved is not None
    workers = _worker_count(request, learner, budget, settings.num_envs if is_sized else None)
    if workers > 1 and (obstacle := launching.obstacle_to_workers(game, settings)):
        if request.workers or launching.torchrun_workers():
            raise CardEnvsError(f"there cannot be {workers} workers: {obstacle}")
        workers = 1
    if not is_sized:
        settings = _scaled(settings, given, workers, request.device, learner)

    seats = max(each.players for each in options.varied(variants))
    wanted = changed(NetworkSettings(), given)
    network = NetworkConfig(seats=seats, kind=wanted.network, width=wanted.width)
    if saved or parent:
        network = saved.network if saved else cast(Parent, parent).config
        network.require(wanted, game, options)
    decks = {name for variant in variants for name in variant} & set(game.deck_options)
    if decks and (kind := network.shape(game, options)[0]) in ("groups", "hand"):
        raise CardEnvsError(
            f"the {kind} network is wired for one {min(decks)}, so variants cannot change it; "
            "the combined and plain ones are not"
        )
    if parent:
        _warn_of_a_poor_start(parent, settings, seats, game, options)
    config = RunConfig(
        game,
        options,
        out,
        budget,
        request.seed,
        request.device,
        saved is not None,
        request.eval_opponents,
        variants,
        network,
        workers,
        parent,
        request.rating_seconds,
    )
    return config, partial(LEARNERS[learner], settings=settings)


def _options(game: Game, given: Mapping[str, Any], saved: Checkpoint | None) -> Options:
    chosen = {name: given[name] for name in game.options.model_fields if name in given}
    if saved is None:
        return game.checked_options(chosen)
    # An option at its default stays unset, since a shaping that is set overrides the learner's.
    return game.checked_options(saved.options_in(game).model_dump(exclude_defaults=True) | chosen)


def _variants(
    game: Game, request: Request, given: Mapping[str, Any], saved: Checkpoint | None
) -> tuple[dict[str, Any], ...]:
    if request.variants is not None or "players" in given:
        return request.variants or ()
    if saved:
        return saved.variants
    sizes = game.player_counts if request.learner == "selfplay" else ()
    return tuple({"players": size} for size in sizes)


def _parent(source: Any, game: Game, options: Options, display: Display) -> Parent:
    path = as_path(source) if isinstance(source, str | os.PathLike) else None
    if path is None or not checkpoints.looks_like_checkpoint(path):
        return parents.parent_bot(source, game, options)
    display.say(f"Starting from {path}. {CAUTION}")
    saved = checkpoints.load_checkpoint(path)
    known = saved.trained_under(game)
    check_options(printable(str(path)), known, game, options)
    identity = parents.identity(path, path.read_bytes(), saved.steps)
    return Parent(saved.network, saved_network(saved, game), identity, str(path), known[0].shaping)


def _warn_of_a_poor_start(
    parent: Parent, settings: Any, seats: int, game: Game, options: Options
) -> None:
    if seats > parent.config.seats and parent.config.shape(game, options)[0] == "groups":
        message = f"{parent.source} reads {parent.config.seats} seats, and will play at {seats}"
        warnings.warn(printable(message), stacklevel=1)
    if (rate := settings.learning_rate[0]) > _SAFE_WARM_RATE:
        warnings.warn(f"a learning rate of {rate:g} can undo what the bot knows", stacklevel=1)


def _settings(
    learner: str, given: Mapping[str, Any], saved: Checkpoint | None, parent: Parent | None
) -> Any:
    settings = SETTINGS[learner]()
    if parent:
        settings = changed(settings, _WARM_START | {"shaping": parent.shaping})
    if "opponents" in given:
        settings = changed(settings, {"opponent_share": 1.0})
    settings = changed(changed(settings, saved.settings if saved else {}), given)
    if given.get("teacher", "expert") != "expert" and not settings.imitation_fraction:
        raise CardEnvsError("a teacher needs an imitation_fraction above 0, such as 0.25")
    if saved:
        saved.require_settings(all_settings.as_data(settings))
    return settings


def _worker_count(request: Request, learner: str, budget: Budget | None, games: int | None) -> int:
    launched = launching.torchrun_workers()
    if launched and request.workers not in (None, launched.size):
        raise CardEnvsError(f"torchrun has started {launched.size} workers, not {request.workers}")
    count = launched.size if launched else request.workers
    if learner != "selfplay" and count not in (None, 1):
        raise CardEnvsError(f"{learner} has one worker; the learner selfplay can have {count}")
    if learner != "selfplay" or chosen_device(request.device).type != "cpu":
        if not launched and (count or 1) > max(torch.cuda.device_count(), 1):
            raise CardEnvsError(f"{count} workers need a GPU each; give fewer, or the device cpu")
        return count or 1
    steps = budget.steps if budget else None
    limits = [games and games // _LEAST_GAMES, steps and steps // _LEAST_STEPS]
    most = min(
        usable_cores() // request.threads, *(n for n in limits if n is not None), MAX_WORKERS
    )
    return count or max(most, 1)


def _scaled(
    settings: Any, given: Mapping[str, Any], workers: int, device: str, learner: str
) -> Any:
    """The default sizes are those of one worker on a CPU."""
    on_gpu = learner == "selfplay" and games_device(device).type == "cuda"
    factor = workers * (_GPU_GAMES // settings.num_envs if on_gpu else 1)
    sizes = {"num_envs", "minibatch_size"} - given.keys()
    scaled = {name: getattr(settings, name) * factor for name in sizes}
    if factor > 1 and given.keys().isdisjoint({"minibatch_size", "learned_share"}):
        scaled["learned_share"] = 0.5  # of one worker's minibatch, half would be too noisy
    return replace(settings, **scaled)
