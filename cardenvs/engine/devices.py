"""Where a batch keeps its arrays and runs its kernels."""

import re
from typing import Any, Protocol

from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.game import Game
from cardenvs.engine.cpu.device import Cpu, RowKernel


class Device(Protocol):
    """Its arrays can be indexed and assigned to as NumPy's are, and `np.asarray` downloads them."""

    name: str  # as torch spells it

    @property
    def missed_attention(self) -> bool:
        """Whether a row needed attention in a kernel that was only started."""

    def empty(self, shape: Any, dtype: Any) -> Any: ...

    def zeros(self, shape: Any, dtype: Any) -> Any: ...

    def upload(self, array: Any) -> Any:
        """The NumPy array itself, or a copy on the device."""

    def download(self, values: Any) -> Any:
        """One of the views that callers get, or a part of one, as a NumPy array."""

    def checked_actions(self, actions: Any) -> Any:
        """One action for each row. Those that are on the device stay there."""

    def run(self, kernel: RowKernel, args: Any, brief: bool = False) -> bool:
        """Run the kernel on every row, wait for it, and return whether any needs attention."""

    def start(self, kernel: RowKernel, args: Any, brief: bool = False) -> None:
        """The same, without waiting where that is possible. Later work sees the results."""

    def forget_attention(self) -> None:
        """Wait for all that was started, and clear `missed_attention`."""


def open_device(device: Any, game: Game, rows: int, threads: int) -> Device:
    """`device` is a name or a `torch.device`."""
    name = str(device) if type(device).__module__ == "torch" else device
    found = isinstance(name, str) and re.fullmatch(r"auto|(cpu|cuda)(?::([0-9]{1,3}))?", name)
    if not found:
        raise CardEnvsError(f"device must be cpu, cuda, cuda:N or auto, not {quoted(device)}")
    if found[1] != "cuda":  # "auto" too, until `make test-gpu` has passed on a card
        return Cpu(game, rows, threads)
    try:
        from cardenvs.engine.cuda.device import Gpu
    except ModuleNotFoundError as error:
        raise CardEnvsError(
            f"games on a GPU need the cuda extra, and there is no module {error.name}; "
            'in the checkout, run: pip install ".[cuda]"'
        ) from None
    return Gpu(game, rows, int(found[2]) if found[2] else None)
