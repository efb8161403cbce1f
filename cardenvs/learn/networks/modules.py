"""What the learners' networks share, and a network as a bot."""

import copy
import inspect
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from cardenvs.core.errors import CardEnvsError, printable

Module = TypeVar("Module", bound=nn.Module)


def chosen_device(name: str) -> torch.device:
    """`auto` is a CUDA GPU if one works. Torch also lists those that it has no code for."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() and not _fault_of("cuda") else "cpu"
    if fault := _fault_of(name):
        raise CardEnvsError(f"torch has no device {name!r:.40} here ({fault}); try auto or cpu")
    return torch.device(name)


def _fault_of(device: str) -> str | None:
    try:
        torch.ones(1, device=device).item()
    except Exception as error:  # CUDA's late start raises a class of its own
        return printable(str(error).strip().partition("\n")[0])[:100] or type(error).__name__
    return None


def games_device(name: str) -> torch.device:
    """Only a GPU that is asked for by name takes the games, until they are tested on a real one."""
    if name == "auto" or (device := chosen_device(name)).type != "cuda":
        return torch.device("cpu")
    try:
        import_module("cuda.bindings.driver")
    except ModuleNotFoundError:
        warnings.warn(
            'the games stay on the CPU; to move them: pip install ".[cuda]"', stacklevel=2
        )
        return torch.device("cpu")
    return device


def tune_torch(threads: int, flush_denormals: bool = True) -> None:
    """Set torch up for small networks. This affects the whole process."""
    torch.set_num_threads(threads)
    # Adam's averages for inputs that stay zero decay into denormal numbers, which are slow.
    torch.set_flush_denormal(flush_denormals)


@contextmanager
def tuned_torch(threads: int) -> Iterator[None]:
    earlier = torch.get_num_threads(), sys.float_info.min / 2 == 0
    tune_torch(threads)
    try:
        yield
    finally:
        tune_torch(*earlier)


class _DetachedCopies(TorchFunctionMode):
    """Lets deepcopy pass the outputs that a module keeps from its last training step."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def frozen_copy(module: Module) -> Module:
    with _DetachedCopies():
        twin = copy.deepcopy(module).eval()
    for parameter in twin.parameters():  # a scripted module has no requires_grad_ of its own
        parameter.detach_()
    return twin


def as_tensors(state: Any) -> Any:
    """A checkpoint's state as torch takes it."""
    if isinstance(state, dict):
        return {key: as_tensors(each) for key, each in state.items()}
    if isinstance(state, list):
        return list(map(as_tensors, state))
    return torch.tensor(state) if isinstance(state, np.ndarray) else state


def is_finite(network: nn.Module) -> bool:
    return bool(nn.utils.parameters_to_vector(network.parameters()).isfinite().all())


def takes_mask(network: nn.Module) -> bool:
    """Whether it is forward(observation, action_mask), rather than forward(observation)."""
    parameters = list(inspect.signature(network.forward).parameters.values())
    if len(parameters) < 2:
        return False
    second = parameters[1]
    positional = second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD)
    return positional and (second.default is second.empty or "mask" in second.name)


class NetworkBot:
    """Plays a torch module. It samples with `rng`, or takes its best move if there is none."""

    batched = True

    def __init__(self, network: nn.Module, rng: np.random.Generator | None = None) -> None:
        self._rng = rng
        self.network = frozen_copy(network)
        self._takes_mask = takes_mask(network)
        self._device = next(network.parameters()).device

    def act(self, observation: Any, action_mask: Any) -> NDArray[np.intp]:
        with torch.inference_mode():
            inputs = [torch.as_tensor(observation, device=self._device).float()]
            if self._takes_mask:
                inputs.append(torch.as_tensor(action_mask, device=self._device).bool())
            logits = np.where(action_mask, self.network(*inputs).cpu().numpy(), -np.inf)
        if np.isnan(logits).any():
            raise CardEnvsError("the network gave NaN logits, so it has no move")
        if self._rng is not None:
            legal = action_mask.nonzero()
            logits[legal] += self._rng.gumbel(size=len(legal[0]))
        actions: NDArray[np.intp] = logits.argmax(axis=-1)
        return actions
