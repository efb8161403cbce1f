"""From a network's logits to its moves, whatever runs the network."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardenvs.bots.protocol import PackagedBot, checked_rows
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, as_array
from cardenvs.core.history import DTYPE, FIELDS


class NetworkBot(PackagedBot):
    history = 0  # how many events it reads
    deterministic: bool
    _subject: str  # of an error
    _outputs: list[str]  # the names of those that `run` gives

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """The graph's outputs as they are, by name."""
        raise NotImplementedError

    def _start_with_memory(self, memory: ArrayLike) -> None:
        first = np.array(memory, np.float32)
        self._memory_size = first.size
        if first.size:  # callers tell by this attribute that a bot has memory
            self.initial_memory = first.copy

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))

    def act(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> Any:
        """A network with memory returns the next memory too."""
        outputs, single = self.evaluate(observation, action_mask, memory, history)
        logits = outputs["logits"]
        if self.deterministic:
            actions = logits.argmax(axis=1)
        else:
            running = np.exp(logits).cumsum(axis=1)
            actions = (running > self._rng.random((len(logits), 1)) * running[:, -1:]).argmax(1)
        chosen = int(actions[0]) if single else actions
        if "next_memory" not in outputs:
            return chosen
        return chosen, outputs["next_memory"][0] if single else outputs["next_memory"]

    def probabilities(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> NDArray[np.float64]:
        """The network's policy, even if the bot is deterministic. Illegal actions have 0."""
        outputs, single = self.evaluate(observation, action_mask, memory, history)
        weights = np.exp(outputs["logits"], dtype=np.float64)
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return probabilities[0] if single else probabilities

    def evaluate(
        self, observation: Any, action_mask: Any, memory: Any, history: Any
    ) -> tuple[dict[str, Any], bool]:
        """The logits are 0 for the best action of each row, and minus infinity for illegal ones."""
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        inputs, lead = {"observation": rows, "action_mask": masks}, () if single else (len(rows),)
        if size := self._memory_size:
            inputs["memory"] = self._checked("memory", memory, lead, (size,), np.float32)
        if self.history:
            shape = self.history, len(FIELDS)
            inputs["history"] = self._checked("history", history, lead, shape, DTYPE)
        shapes = {"logits": masks.shape, "next_memory": (len(rows), size), "value": (len(rows),)}
        if not len(rows):
            return {name: np.zeros(shapes[name], np.float32) for name in self._outputs}, single
        outputs = self.run(inputs)
        for name, found in outputs.items():
            if found.shape != shapes[name]:
                raise CardEnvsError(
                    f"{self._subject} gave {name} of {found.shape}, not {shapes[name]}"
                )
        logits = np.where(masks, outputs["logits"], -np.inf)
        best = logits.max(axis=1, keepdims=True)
        if not np.isfinite(best).all():
            raise CardEnvsError(f"{self._subject} gave NaN or infinite logits, so it has no move")
        logits -= best
        return outputs | {"logits": logits}, single

    def _checked(self, name: str, given: Any, lead: Any, shape: Any, dtype: Any) -> Any:
        array = as_array(given)
        if array.shape != (*lead, *shape) or array.dtype.kind not in "iuf":
            got = "none" if given is None else f"{array.dtype} {array.shape}"
            raise CardEnvsError(
                f"{self._subject} takes a {name} of shape {(*lead, *shape)}; got {got}"
            )
        return array.astype(dtype).reshape(-1, *shape)
