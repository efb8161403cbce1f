"""A config as plain data, and the TOML file of it that `--config` reads."""

import re
import tomllib
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import tomli_w

from cardenvs.bots.loading import is_built_in, versioned_name
from cardenvs.bots.pool import SELF, as_pool
from cardenvs.bots.protocol import bot_name
from cardenvs.core.errors import CardEnvsError, printable, quoted, require_version
from cardenvs.core.files import is_file, replacing
from cardenvs.core.game import Game
from cardenvs.learn.config import (
    GROUPED_DIGITS,
    KEYWORDS,
    MASKABLE_PPO,
    SELFPLAY,
    TrainConfig,
    foreign_settings,
    settings_of,
    spelled,
    with_table_sizes,
)
from cardenvs.learn.runs.checkpoints import with_release_2_bots, without_unused_bots

FILE_NAME = "config.toml"
FORMAT_VERSION = 2
MAX_BYTES = 1_000_000

# Giving the first overrides what an earlier layer says of the second.
_DISPLACES = {"minutes": "steps", "steps": "minutes", "opponents": "opponent_share"}
_FOLLOW_THE_PARENT = ("learning_rate", "entropy_coef", "shaping")
_IN_EVERY_RUNS_FILE = set(settings_of(SELFPLAY)) & set(settings_of(MASKABLE_PPO)) - {"opponents"}
_NONE: dict[str, Any] = {}  # TOML has no other way to say it in a variant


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
    """It has no table, since a line that someone adds at its end would become a part of that."""
    data = without_unused_bots({"version": FORMAT_VERSION} | as_data(config))
    data["variants"] = [
        {name: _NONE if value is None else value for name, value in variant.items()}
        for variant in config.variants
    ]
    lines = [f"# cardenvs train {config.game.id} --config ...", *_entries(data), ""]
    with replacing(folder / FILE_NAME) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def _entries(table: Mapping[str, Any]) -> list[str]:
    """Leaving a key out says None."""
    return [
        f"{_inline(key, as_key=True)} = {_inline(value)}"
        for key, value in table.items()
        if value is not None
    ]


def _inline(value: Any, as_key: bool = False) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(_entries(value))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if as_key:
        return tomli_w.dumps({value: 0}).removesuffix(" = 0\n")
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")


def layered(
    game: Game, resumed: TrainConfig | None, file: Path | None, keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """The keywords override the file, and the file overrides the run that is resumed."""
    stored = _read(file) if file else {}
    version = stored.pop("version", 1)
    version = int(version) if isinstance(version, str) and version.isdecimal() else version
    require_version(printable(str(file)), "config", version, FORMAT_VERSION)
    if keywords.get("init") is not None:
        stored = _without_defaults_for_scratch(game, stored)
    merged = as_keywords(resumed) if resumed else {}
    for layer in (with_release_2_bots(stored) if version == 1 else stored, keywords):
        given = {name: value for name, value in layer.items() if value is not None}
        displaced = {_DISPLACES.get(name) for name in given}
        merged = {name: value for name, value in merged.items() if name not in displaced}
        if "variants" in merged:
            merged["variants"] = _without_options(merged["variants"], given)
        merged = with_table_sizes(game, merged | given)
    if file and version == 1:
        return _implied_by_version_1(game, stored, merged) | merged
    return merged


def _without_options(variants: Any, given: Mapping[str, Any]) -> Any:
    """An option from a later layer holds in every variant of an earlier one."""
    if not isinstance(variants, list | tuple) or not all(type(each) is dict for each in variants):
        return variants  # for the config to refuse
    rest = [{name: each[name] for name in each if name not in given} for each in variants]
    return rest if any(rest) or not any(variants) else []


def _without_defaults_for_scratch(game: Game, stored: dict[str, Any]) -> dict[str, Any]:
    """A run's own file spells out every default. Those of a new network would ruin a parent."""
    if "init" in stored or not stored.keys() >= _IN_EVERY_RUNS_FILE:
        return stored
    named = {name: stored.get(name) for name in ("learner", "network")}
    defaults = as_data(TrainConfig.of(game, **named).completed())
    return {
        name: value
        for name, value in stored.items()
        if name not in _FOLLOW_THE_PARENT or value != defaults[name]
    }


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
        return _settings_in(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "it must be saved as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = f"{error!s:.200}"
    raise CardEnvsError(printable(f"cannot read the config file {path}: {cause}"))


def _settings_in(text: str) -> dict[str, Any]:
    try:
        parsed = tomllib.loads(text, parse_float=_float)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_with_its_line(error, text)) from None
    stored = {spelled(name): value for name, value in parsed.items()}
    for name in pool if isinstance(pool := stored.get("opponents"), dict) else ():
        is_bot = name == SELF or is_built_in(name) or is_file(name)
        if not is_bot and re.fullmatch(r"[\w -]+", name):
            raise ValueError(f"{quoted(name)} is no bot; a setting must stand above [opponents]")
    for variant in variants if isinstance(variants := stored.get("variants"), list) else ():
        if isinstance(variant, dict):
            variant.update({name: None for name, value in variant.items() if value == _NONE})
    return stored


def _float(text: str) -> Any:
    """100.000 stays text, which a setting that counts something refuses."""
    return text if GROUPED_DIGITS.fullmatch(text) else float(text)


def _with_its_line(error: tomllib.TOMLDecodeError, text: str) -> str:
    cause = str(error).replace("Cannot overwrite a value", "a key is given twice; keep one")
    lines, number = text.split("\n"), re.search(r"\(at line (\d+)", cause)
    line = lines[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    advice = "; write numbers as in 1234.5" if re.search(r"=\s*[\d.]+[, ]\d", line) else ""
    return f"{cause} in {quoted(line)}{advice}"
