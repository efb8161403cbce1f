"""A config as plain data, and the TOML file of it that `--config` reads."""

import tomllib
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import tomli_w

from cardenvs.bots.loading import versioned_name
from cardenvs.bots.pool import as_pool
from cardenvs.bots.protocol import bot_name
from cardenvs.core.errors import CardEnvsError, printable, require_version
from cardenvs.core.files import replacing
from cardenvs.core.game import Game
from cardenvs.learn.config import (
    KEYWORDS,
    SELFPLAY,
    TrainConfig,
    foreign_settings,
    spelled,
    with_table_sizes,
)
from cardenvs.learn.runs.checkpoints import with_release_2_bots

FILE_NAME = "config.toml"
FORMAT_VERSION = 2
MAX_BYTES = 1_000_000

# Giving the first overrides what an earlier layer says of the second.
_DISPLACES = {
    "minutes": "steps",
    "steps": "minutes",
    "opponents": "opponent_share",
    "players": "variants",
}


def as_keywords(config: TrainConfig) -> dict[str, Any]:
    """What `TrainConfig.of` makes this config from."""
    foreign = foreign_settings(config.learner)
    own = {name: getattr(config, name) for name in KEYWORDS if name not in foreign}
    return config.options.model_dump(mode="json") | own


def as_data(config: TrainConfig) -> dict[str, Any]:
    """The keywords as files store them, with each bot by a name that keeps its meaning."""
    game, data = config.game, as_keywords(config)
    data |= {key: list(value) for key, value in data.items() if type(value) is tuple}
    data["eval_opponents"] = [_stored_name(bot, game) for bot in config.eval_opponents]
    for key in ("init", "teacher"):
        if data.get(key) is not None:
            data[key] = _stored_name(data[key], game)
    if config.opponents is not None:
        pool, data["opponents"] = as_pool(config.opponents), {}
        pool.probabilities()  # refuses bad weights
        for bot, weight in zip(pool.bots, pool.weights, strict=True):
            name = _stored_name(bot, game)
            data["opponents"][name] = data["opponents"].get(name, 0.0) + float(weight)
    return data


def _stored_name(bot: Any, game: Game) -> str:
    """An object's is in angle brackets, so that it can never be taken for a built-in bot's."""
    if isinstance(bot, str | PathLike):
        return versioned_name(bot, game) if isinstance(bot, str) else str(fspath(bot))
    return f"<{getattr(bot, '__name__', None) or bot_name(bot)}>"


def save_config(folder: Path, config: TrainConfig) -> None:
    text = tomli_w.dumps(_without_none({"version": FORMAT_VERSION} | as_data(config)))
    with replacing(folder / FILE_NAME) as draft:
        draft.write_text(
            f"# cardenvs train {config.game.id} --config ...\n{text}", encoding="utf-8"
        )


def _without_none(value: Any) -> Any:
    """TOML has none, and leaving a key out says the same."""
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return list(map(_without_none, value)) if isinstance(value, list | tuple) else value


def layered(
    game: Game, resumed: TrainConfig | None, file: Path | None, keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """The keywords override the file, and the file overrides the run that is resumed."""
    stored = _read(file) if file else {}
    version = stored.pop("version", 1)
    require_version(printable(str(file)), "config", version, FORMAT_VERSION)
    merged = as_keywords(resumed) if resumed else {}
    for layer in (with_release_2_bots(stored) if version == 1 else stored, keywords):
        given = {name: value for name, value in layer.items() if value is not None}
        displaced = {_DISPLACES.get(name) for name in given}
        merged = {name: value for name, value in merged.items() if name not in displaced}
        merged |= with_table_sizes(game, given)
    if file and version == 1:
        return _implied_by_version_1(game, stored, merged) | merged
    return merged


def _implied_by_version_1(
    game: Game, stored: dict[str, Any], merged: dict[str, Any]
) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    if "init" not in merged:
        implied["network"] = "groups" if game.card_groups else "plain"
    if stored.get("learner") == merged.get("learner") == SELFPLAY and "players" not in merged:
        implied["variants"] = [{"players": size} for size in game.player_counts]
    return implied


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return {spelled(name): value for name, value in stored.items()}
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "it must be saved as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = f"{error!s:.200}"
    raise CardEnvsError(printable(f"cannot read the config file {path}: {cause}"))
