"""A bot that is one ONNX file."""

import copy
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from cardenvs.bots.files.format import (
    ALTERED,
    METADATA_KEY,
    NO_METADATA,
    NOT_ONNX,
    OTHER_FILES,
    Metadata,
    checked_outputs,
    is_sparse,
    parse_metadata,
)
from cardenvs.bots.files.network import NetworkBot
from cardenvs.bots.files.runtime import names_other_files, open_session
from cardenvs.bots.files.sparse import read_sparse
from cardenvs.bots.fit import check_options, warn_if_unfamiliar
from cardenvs.bots.protocol import checked_rows
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import as_path
from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Row
from cardenvs.engine.match import Match
from cardenvs.engine.network.weights import SparseWeights
from cardenvs.engine.saves import View

MAX_FILE_BYTES = 256_000_000

# A zip, or a pickle in any of its protocols.
_CHECKPOINT_STARTS = (b"PK\x03\x04", *(bytes([0x80, protocol]) for protocol in range(2, 6)))


class ExportedBot(NetworkBot):
    """The engine plays a sparse network's file, and onnxruntime any other."""

    weights: SparseWeights | None = None

    def __init__(
        self,
        source: Path | bytes,
        game: Game,
        options: Options,
        seed: int | None = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> None:
        self.game = game
        if isinstance(source, bytes):
            self.name = self._subject = name or "the network"
            self.graph = source
        else:
            self.name = name or printable(source.name)
            self._subject = name or printable(str(source))
            self.graph = _read(as_path(source), self._subject)
        if is_sparse(self.graph):
            self.metadata, self.weights = read_sparse(self.graph, self._subject, game)
        else:
            self._session = self._new_session()
            self.metadata = _metadata_of(self._session, self._subject)
        self.trained_under = self.metadata.option_sets(self._subject, game)
        self._check_fit(options)
        memory, history = self.metadata.memory or [], self.metadata.history or 0
        self._outputs = (
            ["logits", "value"]
            if self.weights
            else checked_outputs(self._session, self._subject, game, len(memory), history)
        )
        self._get_ready(options, seed, deterministic)

    def _get_ready(self, options: Options, seed: int | None, deterministic: bool | None) -> None:
        self._options, self.history = options, self.metadata.history or 0
        self._start_with_memory(self.metadata.memory or ())
        self.deterministic = self.metadata.deterministic if deterministic is None else deterministic
        self.reseed(seed)

    def _new_session(self) -> Any:
        return _open(self.graph, self._subject)

    @property
    def suits_every_table(self) -> bool:
        return False

    def _check_fit(self, options: Options) -> None:
        if self.suits_every_table:
            return
        if self.weights:  # its features fit every deck
            warn_if_unfamiliar(self._subject, self.trained_under, options)
        else:
            check_options(self._subject, self.trained_under, self.game, options)

    def at_table(self, options: Options) -> Self:
        if options == self._options:
            return self
        self._check_fit(options)
        twin = copy.copy(self)
        twin._options = options
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if not self.weights:
            self._session = _open(self.graph, self._subject)

    @property
    def sha256(self) -> str:
        """Of the file, as it was when loaded."""
        return hashlib.sha256(self.graph).hexdigest()

    @property
    def shaping(self) -> float:
        """That of the rewards which the value head expects."""
        return float(self.metadata.trained_under[0].get("shaping", 0.0))

    @property
    def identity(self) -> dict[str, Any]:
        return {"sha256": self.sha256, "deterministic": self.deterministic}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)  # threads may share a session
        return twin

    def act(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> Any:
        if self.weights and self.deterministic:  # loading has shown that its logits are finite
            rows, masks, single = checked_rows(self.game, observation, action_mask)
            best = self.weights.evaluate(rows, masks)[0].argmax(axis=1)
            return int(best[0]) if single else best
        return super().act(observation, action_mask, memory, history)

    def value(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> Any:
        """The seat's expected win share, by the file's value head."""
        if "value" not in self._outputs:
            raise CardEnvsError(f"{self._subject} has no value head")
        outputs, single = self.evaluate(observation, action_mask, memory, history)
        options = self._options.model_copy(update={"shaping": self.shaping})
        rows = zip(outputs["value"].tolist(), np.atleast_2d(observation).astype(int), strict=True)
        shares = np.array([_win_share(*row, self.game, options) for row in rows])
        return float(shares[0]) if single else shares

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        if self.weights:
            rows, masks, _ = checked_rows(self.game, inputs["observation"], inputs["action_mask"])
            return dict(zip(self._outputs, self.weights.evaluate(rows, masks), strict=True))
        try:
            return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
        except Exception as error:  # onnxruntime's errors share no narrower base
            cause = printable(str(error))
            raise CardEnvsError(f"{self._subject} failed to run: {cause:.300}") from None

    def evaluate(
        self, observation: Any, action_mask: Any, memory: Any, history: Any
    ) -> tuple[dict[str, Any], bool]:
        if self.weights:
            rows, masks, single = checked_rows(self.game, observation, action_mask)
            scores, values = self.weights.evaluate(rows, masks)
            return {"logits": scores - scores.max(axis=1, keepdims=True), "value": values}, single
        return super().evaluate(observation, action_mask, memory, history)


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
    if names_other_files(graph):
        raise CardEnvsError(f"{subject} {OTHER_FILES}")
    try:
        return open_session(graph)
    except Exception as error:  # onnxruntime's errors share no narrower base
        if not graph or "protobuf" in str(error).lower():
            cause = NOT_ONNX
        else:
            cause = f"onnxruntime says: {printable(str(error).strip()):.300}"
        raise CardEnvsError(f"{subject} is not a bot file: {cause}") from None


def _metadata_of(session: Any, subject: str) -> Metadata:
    try:
        text = session.get_modelmeta().custom_metadata_map[METADATA_KEY]
    except (KeyError, UnicodeDecodeError):
        raise CardEnvsError(f"{subject} {NO_METADATA}") from None
    metadata = parse_metadata(text, subject)
    if metadata.sparse:
        raise CardEnvsError(f"{subject} {ALTERED}")
    return metadata


def _win_share(value: float, observation: Row, game: Game, options: Options) -> float:
    """Shaping has paid a part of the result early. How much follows from what the seat sees."""
    for seat in range(options.players):  # some options depend on the seat's number
        with suppress(CardEnvsError):
            match = Match(game, options, View(seat=seat, observation=observation.tolist(), seed=0))
            result = match.collect_rewards()[seat] + (0 if match.over else value)
            return min(max((1 + (options.players - 1) * result) / options.players, 0), 1)
    raise CardEnvsError(
        f"no game of {game.id} with this bot's options gives this observation; load_bot takes the "
        "options as keywords"
    )
