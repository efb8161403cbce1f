"""Keeps a batch's arrays on a GPU, and runs a kernel there with one thread for each row."""

from typing import Any

import torch

from cardenvs.core.actions import checked_actions
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.engine.cpu.device import RowKernel
from cardenvs.engine.cuda import entry
from cardenvs.engine.cuda.arrays import GpuArray
from cardenvs.engine.cuda.driver import Card, open_card
from cardenvs.engine.cuda.ptx import compiled_ptx
from cardenvs.engine.cuda.retargeting import require_compiler

_BLOCK = 128  # threads; few enough that each may have the most registers that there are
_WHOLE_TYPES = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
_FUNCTIONS: dict[tuple[Card, Game, RowKernel], Any] = {}


class Gpu:
    """A `Device`. Work is queued on torch's current stream, as a tensor's own would be."""

    def __init__(self, game: Game, rows: int, index: int | None) -> None:
        require_compiler()
        self._game, self._rows = game, rows
        self._card = open_card(index)
        self._awaited, self._unawaited = self._card.new_flag(), self._card.new_flag()
        self.name = str(self._card.memory)

    def __reduce__(self) -> tuple[Any, ...]:
        self._card.wait()
        return Gpu, (self._game, self._rows, self._card.memory.index), [self.missed_attention]

    def __setstate__(self, state: list[bool]) -> None:
        self._unawaited.fill_(state[0])

    def empty(self, shape: Any, dtype: Any) -> GpuArray:
        try:
            return GpuArray.empty(shape, dtype, self._card.memory)
        except torch.OutOfMemoryError:
            raise CardEnvsError(
                f"{self.name} has too little free memory for {self._rows:,} games; lower num_envs"
            ) from None

    def zeros(self, shape: Any, dtype: Any) -> GpuArray:
        array = self.empty(shape, dtype)
        array.tensor.zero_()
        return array

    def upload(self, array: Any) -> GpuArray:
        copy = self.empty(array.shape, array.dtype)
        copy[:] = array
        return copy

    def download(self, values: Any) -> Any:
        return values.cpu().numpy()

    def checked_actions(self, actions: Any) -> Any:
        if isinstance(actions, torch.Tensor):
            if actions.shape == (self._rows,) and actions.dtype in _WHOLE_TYPES:
                return actions
            raise CardEnvsError(
                f"actions must be {self._rows} whole numbers, "
                f"not {actions.dtype} of shape {tuple(actions.shape)}"
            )
        return checked_actions(actions, self._rows)

    def run(self, kernel: RowKernel, args: Any, brief: bool = False) -> bool:
        self._awaited.zero_()
        self._launch(kernel, args, self._awaited)
        self._card.wait()
        return bool(self._awaited)

    def start(self, kernel: RowKernel, args: Any, brief: bool = False) -> None:
        self._launch(kernel, args, self._unawaited)

    @property
    def missed_attention(self) -> bool:
        """As far as the GPU has come."""
        return bool(self._unawaited)

    def forget_attention(self) -> None:
        self._card.wait()
        self._unawaited.zero_()

    def _launch(self, kernel: RowKernel, args: Any, flag: torch.Tensor) -> None:
        key = self._card, self._game, kernel
        if key not in _FUNCTIONS:
            ptx = compiled_ptx(self._game, kernel, entry.type_of(args))
            _FUNCTIONS[key] = self._card.load(ptx, entry.NAME)
        words = entry.packed(self._rows, flag.data_ptr(), args)
        self._card.launch(_FUNCTIONS[key], -(-self._rows // _BLOCK), _BLOCK, words)
