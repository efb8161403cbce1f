"""A sparse network's bot file. The engine plays its weights, and other programs run its graph."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cardenvs.bots.files.format import (
    ALTERED,
    METADATA_KEY,
    NO_METADATA,
    NOT_ONNX,
    OTHER_FILES,
    Metadata,
    SparseHeader,
    new_metadata,
    parse_metadata,
)
from cardenvs.bots.fit import require_features, require_game
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.core.lanes import LANES
from cardenvs.engine.network.weights import SparseWeights

_LARGEST_SUM = 1e37  # a little under the largest float32


def sparse_file(
    weights: SparseWeights,
    option_sets: Sequence[Options],
    provenance: Mapping[str, Any],
    deterministic: bool = True,
) -> bytes:
    """`option_sets` are those that it trained under."""
    from cardenvs.bots.files.sparse_graph import sparse_model  # onnx is slow to import

    _require_playable(weights, "the network")
    header = SparseHeader(
        features=weights.game.sparse_features.layout.hash,
        width=weights.width,
        depth=weights.depth,
        sha256=_checksum(weights),
    )
    metadata = new_metadata(weights.game, option_sets, provenance, deterministic, sparse=header)
    model = sparse_model(weights)
    model.metadata_props.add(key=METADATA_KEY, value=metadata.to_json())
    return bytes(model.SerializeToString())


def read_sparse(content: bytes, subject: str, game: Game) -> tuple[Metadata, SparseWeights]:
    """Refuses a file that would play otherwise in the engine than in any other program."""
    from cardenvs.bots.files.sparse_graph import sparse_model  # onnx is slow to import

    model = _parsed(content, subject)
    text = {entry.key: entry.value for entry in model.metadata_props}.get(METADATA_KEY)
    if not isinstance(text, str):
        raise CardEnvsError(f"{subject} {NO_METADATA}")
    metadata = parse_metadata(text, subject)
    require_game(subject, metadata.env, metadata.layout, game)
    if not metadata.sparse or metadata.memory or metadata.history:
        raise CardEnvsError(f"{subject} has faulty metadata: it is not that of a sparse network")
    require_features(subject, metadata.sparse.features, game)
    weights = _stored_weights(model.graph.initializer, metadata.sparse, subject, game)
    model.ClearField("metadata_props")
    if model != sparse_model(weights):
        raise CardEnvsError(f"{subject} {ALTERED}")
    if _checksum(weights) != metadata.sparse.sha256:
        raise CardEnvsError(f"{subject} is damaged: its weights do not match their checksum")
    return metadata, weights


def _checksum(weights: SparseWeights) -> str:
    """Of the tensors as the file has them, whatever their layout in the engine."""
    tensors = (each.astype("<f4").tobytes() for each in weights.named().values())
    return hashlib.sha256(b"".join(tensors)).hexdigest()


def _parsed(content: bytes, subject: str) -> Any:
    import onnx

    try:
        return onnx.ModelProto.FromString(content)
    except Exception:  # each of protobuf's parsers has errors of its own
        raise CardEnvsError(f"{subject} is not a bot file: {NOT_ONNX}") from None


def _stored_weights(tensors: Any, header: SparseHeader, subject: str, game: Game) -> SparseWeights:
    """Only the bytes in the file are read, at the sizes that the game's own features give."""
    if any(tensor.external_data or tensor.data_location for tensor in tensors):
        raise CardEnvsError(f"{subject} {OTHER_FILES}")
    weights = SparseWeights(game, header.width, header.depth)
    stored = {tensor.name: tensor for tensor in tensors}
    try:
        arrays = {
            name: np.frombuffer(stored[name].raw_data, "<f4").reshape(sizes)
            for name, sizes in weights.shapes.items()
        }
    except (KeyError, ValueError):
        raise CardEnvsError(
            f"{subject} is damaged: its weights are not those of a sparse network of width "
            f"{header.width} and depth {header.depth}"
        ) from None
    weights.assign(arrays)
    _require_playable(weights, subject)
    return weights


def _require_playable(weights: SparseWeights, subject: str) -> None:
    """The batch's loop checks nothing, so no position may give a logit that is not finite."""
    if not np.isfinite(weights.rows).all():
        raise CardEnvsError(f"{subject} has NaN or infinite weights, so it cannot play")
    if weights.rows[0].any():
        raise CardEnvsError(f"{subject} has weights for feature 0, which stands for no feature")
    if _largest_sum(weights) > _LARGEST_SUM:
        raise CardEnvsError(f"{subject} has weights so large that its sums could overflow")


def _largest_sum(weights: SparseWeights) -> float:
    """A bound on every sum of a forward pass, from the pass with each weight's magnitude."""
    sizes = {name: np.abs(array, dtype=np.float64) for name, array in weights.named().items()}
    features, row = weights.game.sparse_features, sizes["embeddings.weight"].max(axis=0)

    def layer(name: str, units: Any) -> Any:
        return (sizes[f"{name}.weight"] * units).sum(axis=1) + sizes[f"{name}.bias"]

    *pools, action = (row * part.size for part in features.layout.parts)
    sums = [each * pool.most for each, pool in zip(pools, features.layout.pools, strict=True)]
    hidden = layer("first", np.concatenate(sums) * features.pool_scales.repeat(LANES))
    for number in range(weights.depth):
        hidden += layer(f"residual.{number}", hidden)
    context, query = layer("head", hidden).reshape(2, LANES)
    outputs = ((action + context) * query).sum(), (sizes["value.weight"] * hidden).sum()
    return float(max(map(np.max, [*sums, hidden, action + context, query, *outputs])))
