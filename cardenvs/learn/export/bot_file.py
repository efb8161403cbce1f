"""From an SB3 model or a torch module to a bot file."""

import io
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript  # noqa: F401  The exporter imports it late; a missing extra should show at once.
import torch
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from cardenvs.bots.exported import INPUTS, OUTPUT, VALUE, ExportedBot
from cardenvs.bots.metadata import METADATA_KEY, Metadata
from cardenvs.core.errors import CardEnvsError, explained, printable
from cardenvs.core.files import check_writable, replacing
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch
from cardenvs.learn.export.sb3_models import PolicyLogits, normalizations
from cardenvs.learn.networks.actor_critic import ActorCritic
from cardenvs.learn.networks.modules import frozen_copy, takes_mask

TOLERANCE = 1e-3  # between a probability from the file and the model's
_OPSET = 20
_ILLEGAL_LOGIT = torch.finfo(torch.float32).min


def export_model(
    model: Any,
    path: str | PathLike[str],
    game: Game,
    options: Options | Sequence[Options],
    normalizer: Any = None,
    deterministic: bool = True,
    provenance: Mapping[str, Any] | None = None,
) -> None:
    """`options` are those that the model trained under: one set, or several."""
    path = Path(path)
    check_writable(path)
    option_sets = [options] if isinstance(options, Options) else list(dict.fromkeys(options))
    with explained("bot metadata"):
        metadata = Metadata(
            env=game.id,
            layout=game.observation.hash,
            trained_under=[each.model_dump(mode="json") for each in option_sets],
            deterministic=deterministic,
            cardenvs_version=version("cardenvs"),
            provenance={"model": type(model).__name__} if provenance is None else dict(provenance),
        )
    if isinstance(model, BaseAlgorithm):
        normalizer = model.get_vec_normalize_env() if normalizer is None else normalizer
        model = model.policy
    graph = _BotGraph(model, game, normalizer)
    observations, masks = _real_positions(game, option_sets[0])
    expected = _own_probabilities(graph, normalizer, observations, masks)
    proto = _converted(graph, observations, masks)
    onnx.helper.set_model_props(proto, {METADATA_KEY: metadata.model_dump_json()})
    with replacing(path) as draft:
        draft.write_bytes(proto.SerializeToString())
        _check_file(draft, game, option_sets[0], observations, masks, expected)


class _BotGraph(nn.Module):
    """What the file computes, on a copy of the model."""

    def __init__(self, model: Any, game: Game, normalizer: Any) -> None:
        super().__init__()
        if not isinstance(model, nn.Module):
            raise CardEnvsError(
                f"export takes an SB3 model or a torch module, not {type(model).__name__}"
            )
        self.normalize_observation, self.normalize_mask = normalizations(normalizer, game)
        with _blaming_the_model("cannot be copied"):
            copied = frozen_copy(model).cpu().float()
        self.network = PolicyLogits(copied, game) if isinstance(copied, BasePolicy) else copied
        self.wants_mask = takes_mask(self.network)
        self.has_value = type(self.network).forward is ActorCritic.forward
        self.eval()

    def unmasked(self, observation: Tensor, action_mask: Tensor) -> Any:
        features = self.normalize_observation(observation.float())
        if isinstance(self.network, PolicyLogits):
            mask = self.normalize_mask(action_mask.float())
            return self.network(self.network.arranged(features, mask))
        if self.wants_mask:
            return self.network(features, action_mask.bool())
        return self.network(features)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        if isinstance(self.network, ActorCritic) and self.has_value:
            normalized = self.normalize_observation(observation.float())
            logits, *value = self.network.logits_and_value(normalized)
        else:
            logits, value = self.unmasked(observation, action_mask), []
        return torch.where(action_mask.bool(), logits, _ILLEGAL_LOGIT), *value


def _real_positions(game: Game, options: Options) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """Observations and masks from all stages of random games."""
    games = Batch(game, options, 8, seed=0, threads=1, skip_forced=True)
    step = games.reset()
    observations, masks = [], []
    for _ in range(128):
        observations.append(step.observation.copy())
        masks.append(step.action_mask.copy())
        step = games.step(games.random_actions())
    return np.concatenate(observations), np.concatenate(masks)


def _own_probabilities(
    graph: _BotGraph, normalizer: Any, observations: NDArray[np.int8], masks: NDArray[np.int8]
) -> NDArray[np.float32]:
    shape = f"[batch, {observations.shape[1]}]"
    with torch.no_grad(), _blaming_the_model(f"failed on float32 observations of shape {shape}"):
        logits = graph.unmasked(torch.tensor(observations), torch.tensor(masks))
        if not isinstance(logits, Tensor) or logits.shape != masks.shape:
            got = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise CardEnvsError(f"the model must return logits of {list(masks.shape)}, not {got}")
        illegal = torch.tensor(masks == 0)
        if logits.masked_fill(illegal, -torch.inf).softmax(dim=1).isnan().any():
            raise CardEnvsError("the model gives NaN or infinite logits, so it cannot play")
        if isinstance(graph.network, PolicyLogits):
            seen = graph.network.arranged(observations, masks)
            seen = seen if normalizer is None else normalizer.normalize_obs(seen)
            logits = graph.network.own_logits(seen)
        return logits.masked_fill(illegal, -torch.inf).softmax(dim=1).numpy()


def _converted(
    graph: _BotGraph, observations: NDArray[np.int8], masks: NDArray[np.int8]
) -> onnx.ModelProto:
    batch = torch.export.Dim("batch")
    with _blaming_the_model("cannot be converted to ONNX"), _silence():
        program = torch.onnx.export(
            graph,
            (torch.tensor(observations[:5]), torch.tensor(masks[:5])),
            input_names=INPUTS,
            output_names=[OUTPUT, VALUE] if graph.has_value else [OUTPUT],
            dynamic_shapes=({0: batch}, {0: batch}),
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
            optimize=False,  # keeps the weights under their names; onnxruntime optimizes anyway
        )
        assert program is not None
        proto = program.model_proto
    _strip_notes(proto)
    return proto


def _strip_notes(message: Any) -> None:
    """The exporter notes each node's stack trace, with the paths of this machine."""
    for field, value in message.ListFields():
        if field.name in ("metadata_props", "doc_string"):
            message.ClearField(field.name)
        elif field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                _strip_notes(part)


def _check_file(
    draft: Path,
    game: Game,
    options: Options,
    observations: NDArray[np.int8],
    masks: NDArray[np.int8],
    expected: NDArray[np.float32],
) -> None:
    try:
        bot = ExportedBot(draft, game, options)
        together = bot.probabilities(observations, masks)
        alone = bot.probabilities(observations[-1], masks[-1])
    except CardEnvsError as error:
        cause = str(error).replace(printable(str(draft)), "the file")
        raise CardEnvsError(f"nothing was exported: {cause}") from None
    gap = max(np.abs(together - expected).max(), np.abs(alone - expected[-1]).max())
    if gap > TOLERANCE:
        raise CardEnvsError(
            f"nothing was exported: the file's probabilities differ from the model's by {gap:.3f}; "
            "the model must not use randomness, or the other rows of a batch"
        )


@contextmanager
def _blaming_the_model(failure: str) -> Iterator[None]:
    try:
        yield
    except CardEnvsError:
        raise
    except Exception as error:  # a user's module can raise anything
        root: BaseException = error.__cause__ or error
        cause = str(root).strip().partition("\n")[0]
        raise CardEnvsError(
            f"the model {failure}: {type(root).__name__}: {printable(cause):.300}"
        ) from error


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter logs, warns and prints about its own workings."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
        ):
            yield
    finally:
        logging.disable(level)
