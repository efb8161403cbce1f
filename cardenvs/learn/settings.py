"""Every setting of the learners and their networks. Listing them needs no torch.

A schedule is a start and an end, between which it moves in a line as the budget is spent.
"""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Annotated, Any, Literal, TypeAlias, get_type_hints

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter

from cardenvs.bots.pool import Pool, as_pool
from cardenvs.bots.protocol import bot_name
from cardenvs.core.errors import CardEnvsError, explained, quoted
from cardenvs.core.game import LISTED, Real, Whole
from cardenvs.engine.batch import MAX_ENVS

NetworkKind: TypeAlias = Literal["groups", "hand", "combined", "plain"]
MAX_WIDTH = 4096


def _checked_pool(given: Any) -> Pool:
    pool = as_pool(given)
    pool.probabilities()
    return pool


def _about(description: str, **limits: Any) -> Any:
    return Field(description=description, **limits)


_Count = Annotated[Whole, Field(ge=1, le=MAX_ENVS)]
_Weight = Annotated[Real, Field(ge=0)]
_Share = Annotated[Real, Field(ge=0, le=1)]
_Schedule = Annotated[
    tuple[_Weight, ...],
    Field(min_length=1, max_length=2),
    LISTED,
    AfterValidator(lambda ends: (ends[0], ends[-1])),
]

_NumEnvs = Annotated[_Count, _about("Games side by side, over all workers")]
_RolloutSteps = Annotated[_Count, _about("Decisions in each game between two updates", le=4096)]
_MinibatchSize = Annotated[_Count, _about("Decisions in a gradient step, over all workers", ge=2)]
_LearningRate = Annotated[_Schedule, _about("Adam's: START,END, or one number throughout")]
_EntropyCoef = Annotated[_Schedule, _about("The entropy bonus, given in the same way")]
_GaeLambda = Annotated[_Share, _about("A low one keeps later luck out of a move's credit")]
_Shaping = Annotated[_Share, _about("The early reward for each card of lead")]
_ClipRange = Annotated[_Weight, _about("How far PPO lets a probability's ratio move")]
_ValueCoef = Annotated[_Weight, _about("The weight of the value loss")]
_MaxGradNorm = Annotated[_Weight, _about("Longer gradients are cut to this", gt=0)]
_Opponents = Annotated[Any, AfterValidator(_checked_pool)]


@dataclass(frozen=True)
class NetworkSettings:
    network: Annotated[NetworkKind | None, _about("groups, hand, combined or plain")] = None
    width: Annotated[Whole | None, _about("Of the network's layers", ge=1, le=MAX_WIDTH)] = None


@dataclass(frozen=True)
class SelfPlaySettings:
    num_envs: _NumEnvs = 1024
    rollout_steps: _RolloutSteps = 8
    minibatch_size: _MinibatchSize = 1024
    learning_rate: _LearningRate = (1e-2, 0.0)
    entropy_coef: _EntropyCoef = (0.03, 0.003)
    gae_lambda: _GaeLambda = 0.5
    shaping: _Shaping = 0.15  # unless the options give one
    clip_range: _ClipRange = 0.2
    value_coef: _ValueCoef = 0.5
    max_grad_norm: _MaxGradNorm = 0.5
    opponents: Annotated[_Opponents, _about("A pool, such as self:3,expert:1")] = "expert"
    opponent_share: Annotated[
        _Share, _about("The share of games with that pool; 1 if a pool is given")
    ] = 0.0
    teacher: Annotated[Any, _about("The bot that it imitates")] = "expert"
    imitation_fraction: Annotated[_Share, _about("The part of the run in which it does")] = 0.0
    # At the full rate, Adam's first steps leave some seeds with a weak bot for good.
    warmup_updates: Annotated[_Count, _about("The learning rate rises over this many")] = 10
    # Two seats can pass cards back and forth up to the turn cap, and such games fill the rollout.
    stall_factor: Annotated[
        _Weight, _about("A game this many times older than the median is dealt anew; 0 for never")
    ] = 6.0
    learned_share: Annotated[
        _Share, _about("Of a rollout's decisions, sampled by advantage and reweighted", gt=0)
    ] = 1.0
    belief_coef: Annotated[
        _Weight | None,
        _about("The weight of predicting the next seat's cards; 0.5 in games where that helps"),
    ] = None


@dataclass(frozen=True)
class MaskablePPOSettings:
    num_envs: _NumEnvs = 1024
    rollout_steps: _RolloutSteps = 8
    minibatch_size: _MinibatchSize = 1024
    epochs: Annotated[_Count, _about("Passes over each rollout")] = 1
    learning_rate: _LearningRate = (1e-2, 0.0)
    entropy_coef: _EntropyCoef = (0.03, 0.003)
    gae_lambda: _GaeLambda = 0.5
    shaping: _Shaping = 0.15
    opponents: Annotated[_Opponents, _about("A pool, without self")] = ("greedy", "expert")
    # A network among the opponents costs a call at every move, however few seats it holds. So
    # after each new version is kept, one past version takes many seats for a short visit.
    updates_per_version: Annotated[_Count, _about("How often a past version is kept")] = 25
    updates_per_visit: Annotated[_Count, _about("How long one of them then plays")] = 4
    past_share: Annotated[_Share, _about("The share of the opponents' seats that it takes")] = 0.6
    past_versions: Annotated[_Count, _about("How many are kept")] = 16
    clip_range: _ClipRange = 0.2
    value_coef: _ValueCoef = 0.5
    max_grad_norm: _MaxGradNorm = 0.5


SETTINGS: dict[str, Any] = {"selfplay": SelfPlaySettings, "maskable-ppo": MaskablePPOSettings}


def declared(settings: Any) -> dict[str, Any]:
    """The annotation of each setting of a class."""
    return get_type_hints(settings, include_extras=True)


def description(annotation: Any) -> str:
    notes = (getattr(note, "description", None) for note in annotation.__metadata__)
    return str(next(filter(None, notes)))


def changed(settings: Any, given: Mapping[str, Any]) -> Any:
    """A copy with those of the given values that are its own. They are checked, and may be text."""
    values = {}
    for name, annotation in declared(type(settings)).items():
        if name in given:
            adapter = TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))
            with explained(name):
                values[name] = adapter.validate_python(given[name])
    return replace(settings, **values)


def refuse_unknown(names: Iterable[str], known: Iterable[str], learner: str) -> None:
    known = list(known)
    for name in names:
        if name in known:
            continue
        if owner := next((key for key, other in SETTINGS.items() if name in declared(other)), None):
            raise CardEnvsError(f"{name} is a setting of the learner {owner}, and not of {learner}")
        (nearest,) = difflib.get_close_matches(name.lower()[:100], known, n=1, cutoff=0)
        raise CardEnvsError(
            f"there is no setting {quoted(name)}; the nearest is {nearest}. "
            f"All: {', '.join(sorted(known))}"
        )


def as_data(settings: Any) -> dict[str, Any]:
    """What a file records."""
    data: dict[str, Any] = {
        name: list(v) if type(v) is tuple else v for name, v in vars(settings).items()
    }
    if "opponents" in data:
        pool, data["opponents"] = as_pool(settings.opponents), {}
        for name, weight in zip(map(stored_name, pool.bots), pool.weights, strict=True):
            data["opponents"][name] = data["opponents"].get(name, 0.0) + float(weight)
    return data | {"teacher": stored_name(data["teacher"])} if "teacher" in data else data


def stored_name(bot: Any) -> str:
    """An object's is in angle brackets, so that it can never be taken for a built-in bot's."""
    if isinstance(bot, str | PathLike):
        return str(fspath(bot))
    return f"<{getattr(bot, '__name__', None) or bot_name(bot)}>"
