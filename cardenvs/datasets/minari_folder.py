"""Writes episodes as a Minari dataset."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.extras import needs_extra
from cardenvs.core.game import Game, Options
from cardenvs.datasets.episodes import episodes_of
from cardenvs.datasets.sources import Played
from cardenvs.envs.common import observation_box

with needs_extra("minari"):
    import h5py  # noqa: F401  Minari would miss these two only at its first write.
    import minari
    import PIL  # noqa: F401
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

FORMAT_VERSION = 1


def write_dataset(
    folder: Path, game: Game, options: Options | None, games: Iterable[Played], **about: Any
) -> tuple[int, int]:
    """Returns the numbers of episodes and steps. `options` are those of every game, if they agree.

    The folder appears whole, or not at all. Minari's own `create_dataset_from_buffers` would hold
    all the games in memory, and write only under its root folder.
    """
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CardEnvsError(f"{printable(str(folder))} exists already; give a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".cardenvs-") as scratch:
        draft, notes = Path(scratch) / "data", list[dict[str, Any]]()
        storage = MinariStorage.new(
            draft,
            observation_box(game, np.int8),
            gymnasium.spaces.Discrete(game.actions.size),
            None if options is None else _env_spec(game, options),
        )
        storage.update_episodes(_buffers(games, notes))
        if not notes:
            raise CardEnvsError("those games have no decision yet")
        storage.update_episode_metadata(notes)
        ours = {"format": "cardenvs-dataset", "version": FORMAT_VERSION, "env": game.id, **about}
        storage.update_metadata(
            {"dataset_id": _id_of(folder), "minari_version": minari.__version__, "cardenvs": ours}
        )
        totals = int(storage.total_episodes), int(storage.total_steps)
        folder.mkdir(exist_ok=True)
        draft.replace(folder / "data")
    return totals


def _id_of(folder: Path) -> str:
    """Minari's ids end in a version."""
    name = re.sub(r"[^\w-]", "_", folder.name)
    return name if re.search(r".-v\d+$", name) else f"{name}-v0"


def _env_spec(game: Game, options: Options) -> EnvSpec:
    spec = gymnasium.spec(f"cardenvs/{game.gymnasium_name}-v{game.version}")
    return replace(spec, kwargs={"game": game.id, **options.model_dump(mode="json")})


def _buffers(games: Iterable[Played], notes: list[dict[str, Any]]) -> Iterator[EpisodeBuffer]:
    """Each one's metadata is added to `notes`."""
    for match, players, source in games:
        for episode in episodes_of(match):
            is_last = np.arange(len(episode.actions)) == len(episode.actions) - 1
            share = (episode.seat in match.winners) / len(match.winners) if match.over else np.nan
            seat, player = episode.seat, printable(players[episode.seat])
            notes.append({"game": source, "seat": seat, "player": player, "win_share": share})
            columns: dict[str, Any] = {
                "observations": np.array(episode.observations),
                "actions": np.array(episode.actions),
                "rewards": np.array(episode.rewards),
                "terminations": is_last & match.over,
                "truncations": is_last & (not match.over),
            }
            yield EpisodeBuffer(**columns, infos={"action_mask": np.array(episode.masks)})
