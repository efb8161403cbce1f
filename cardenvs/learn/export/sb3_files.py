"""Opens what Stable-Baselines3 saved. That runs code from the file."""

import base64
import io
import json
import pickle
import zipfile
from pathlib import Path
from typing import Any, NoReturn

import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule

from cardenvs.core.errors import CardEnvsError, printable

_TRAINING_ONLY = ("optimizer_class", "optimizer_kwargs")


class LoadedModel:
    """The parts of an SB3 model that export reads, whichever algorithm saved it."""

    env = None

    def __init__(self, policy: BasePolicy, last_obs: Any, last_original_obs: Any) -> None:
        self.policy, self._last_obs, self._last_original_obs = policy, last_obs, last_original_obs

    def get_vec_normalize_env(self) -> None:
        return None


def load_model(path: Path) -> LoadedModel:
    """It leaves out schedules, buffers and the optimizer, whose code need not be installed."""
    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
            weights = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
        keywords = _decoded(data["policy_kwargs"])
        policy = _decoded(data["policy_class"])(
            _decoded(data["observation_space"]),
            _decoded(data["action_space"]),
            ConstantSchedule(0.0),
            **{name: value for name, value in keywords.items() if name not in _TRAINING_ONLY},
        )
        # torch.compile puts this in the names of what it wraps.
        policy.load_state_dict({name.replace("_orig_mod.", ""): w for name, w in weights.items()})
        return LoadedModel(
            policy, *map(_decoded, map(data.get, ("_last_obs", "_last_original_obs")))
        )
    except Exception as error:  # unpickling can raise anything
        raise _unreadable(path, "Stable-Baselines3 model", error) from None


def _decoded(entry: Any) -> Any:
    if isinstance(entry, dict) and ":serialized:" in entry:
        return _PatientUnpickler(io.BytesIO(base64.b64decode(entry[":serialized:"]))).load()
    return entry


class _PatientUnpickler(pickle.Unpickler):
    """A class or function that cannot be imported is an error only if it is called."""

    def find_class(self, module: str, name: str) -> Any:
        try:
            return super().find_class(module, name)
        except ImportError as error:
            cause = error

        def missing(*args: Any, **keywords: Any) -> NoReturn:
            raise cause

        return missing


def load_normalizer(path: Path) -> Any:
    """What `VecNormalize.save` wrote."""
    try:
        return pickle.loads(path.read_bytes())
    except Exception as error:  # unpickling can raise anything
        raise _unreadable(path, "saved VecNormalize", error) from None


def _unreadable(path: Path, kind: str, error: Exception) -> CardEnvsError:
    cause = f"{type(error).__name__}: {error!s:.200}"
    return CardEnvsError(printable(f"cannot open {path} as a {kind} ({cause})"))
