"""A bot that is one ONNX file."""

import hashlib
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.metadata import METADATA_KEY, Metadata, check_fit, parse_metadata
from cardenvs.bots.protocol import PackagedBot, checked_rows
from cardenvs.bots.runtime import open_session
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game, Options

MAX_FILE_BYTES = 256_000_000
INPUTS = ("observation", "action_mask")
OUTPUT, VALUE = "logits", "value"

# A zip, or a pickle in any of its protocols.
_CHECKPOINT_STARTS = (b"PK\x03\x04", *(bytes([0x80, protocol]) for protocol in range(2, 6)))


class ExportedBot(PackagedBot):
    def __init__(
        self,
        path: Path,
        game: Game,
        options: Options,
        seed: int | None = None,
        deterministic: bool | None = None,
    ) -> None:
        self.game = game
        self.name = printable(path.name)
        self._subject = printable(str(path))
        self.graph = _read(path, self._subject)
        self._session = _open(self.graph, self._subject)
        self.metadata = _metadata_of(self._session, self._subject)
        check_fit(self.metadata, self._subject, game, options)
        _check_signature(self._session, self._subject, game)
        self.deterministic = self.metadata.deterministic if deterministic is None else deterministic
        self.reseed(seed)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._session = _open(self.graph, self._subject)

    @property
    def sha256(self) -> str:
        """Of the file, as it was when loaded."""
        return hashlib.sha256(self.graph).hexdigest()

    @property
    def identity(self) -> dict[str, Any]:
        return {"sha256": self.sha256, "deterministic": self.deterministic}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)  # threads may share a session
        return twin

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))

    def _choose(self, rows: NDArray[np.int8], masks: NDArray[np.int8]) -> Any:
        logits = self._logits(rows, masks)
        if self.deterministic:
            return logits.argmax(axis=1)
        running = np.exp(logits).cumsum(axis=1)
        return (running > self._rng.random((len(rows), 1)) * running[:, -1:]).argmax(axis=1)

    def probabilities(self, observation: Any, action_mask: Any) -> NDArray[np.float64]:
        """The network's policy, even if the bot is deterministic. Illegal actions have 0."""
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        weights = np.exp(self._logits(rows, masks), dtype=np.float64)
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return probabilities[0] if single else probabilities

    def _logits(self, rows: NDArray[np.int8], masks: NDArray[np.int8]) -> NDArray[np.float32]:
        """0 for the best action of each row, and minus infinity for illegal ones."""
        if not len(rows):
            return np.zeros(masks.shape, np.float32)
        try:
            (raw,) = self._session.run([OUTPUT], dict(zip(INPUTS, (rows, masks), strict=True)))
        except Exception as error:  # onnxruntime's errors share no narrower base
            cause = printable(str(error))
            raise CardEnvsError(f"{self._subject} failed to run: {cause:.300}") from None
        if raw.shape != masks.shape:
            raise CardEnvsError(f"{self._subject} gave logits of {raw.shape}, not {masks.shape}")
        logits: NDArray[np.float32] = np.where(masks, raw, -np.inf)
        best = logits.max(axis=1, keepdims=True)
        if not np.isfinite(best).all():
            raise CardEnvsError(f"{self._subject} gave NaN or infinite logits, so it has no move")
        logits -= best
        return logits


def _read(path: Path, subject: str) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CardEnvsError(f"{subject} is over a bot file's {MAX_FILE_BYTES:,} bytes")
        graph = path.read_bytes()
    except OSError as error:
        raise CardEnvsError(f"cannot read {subject}: {error.strerror}") from None
    if graph.startswith(_CHECKPOINT_STARTS):
        raise CardEnvsError(
            f"{subject} looks like a checkpoint, not a bot file; if you trust it, convert it with "
            "`cardenvs export`"
        )
    return graph


def _open(graph: bytes, subject: str) -> Any:
    try:
        return open_session(graph)
    except Exception as error:  # onnxruntime's errors share no narrower base
        if "external data" in str(error).lower():
            cause = "it keeps weights in another file, which is never read"
        elif not graph or "protobuf" in str(error).lower():
            cause = "it is not ONNX, or it is damaged or cut short"
        else:
            cause = f"onnxruntime says: {printable(str(error).strip()):.300}"
        raise CardEnvsError(f"{subject} is not a bot file: {cause}") from None


def _metadata_of(session: Any, subject: str) -> Metadata:
    try:
        text = session.get_modelmeta().custom_metadata_map[METADATA_KEY]
    except (KeyError, UnicodeDecodeError):
        raise CardEnvsError(
            f"{subject} is ONNX without cardenvs metadata; write bot files with `cardenvs export`"
        ) from None
    return parse_metadata(text, subject)


def _check_signature(session: Any, subject: str, game: Game) -> None:
    def described(values: Any) -> dict[str, Any]:
        return {
            value.name: (value.type, [n if isinstance(n, int) else None for n in value.shape])
            for value in values
        }

    observations, actions = [None, game.observation.size], [None, game.actions.size]
    inputs = {INPUTS[0]: ("tensor(int8)", observations), INPUTS[1]: ("tensor(int8)", actions)}
    try:
        fits = described(session.get_inputs()) == inputs
        fits &= described(session.get_outputs()).get(OUTPUT) == ("tensor(float)", actions)
    except UnicodeDecodeError:
        fits = False
    if not fits:
        raise CardEnvsError(
            f"{subject} does not take int8 observation [batch, {game.observation.size}] and "
            f"action_mask [batch, {game.actions.size}] to float32 logits of the mask's shape"
        )
