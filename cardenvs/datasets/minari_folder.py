"""Writes episodes as a Minari dataset."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.extras import needs_extra
from cardenvs.core.files import locked, writing
from cardenvs.core.game import Game, Options
from cardenvs.datasets.episodes import episodes_of
from cardenvs.datasets.minari_ids import dataset_id, list_namespace
from cardenvs.datasets.sources import Played
from cardenvs.envs.common import LEARNER_DTYPE, observation_box

with needs_extra("minari"):
    import h5py  # noqa: F401  Minari would miss these two only at its first write.
    import minari
    import PIL  # noqa: F401
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

FORMAT_VERSION = 1

_EPISODES_AT_ONCE = 64
_OVERHEAD = 32_768  # bytes, well above HDF5's for an episode


def write_dataset(
    folder: Path, game: Game, games: Iterable[Played], **about: Any
) -> tuple[int, int]:
    """Returns the numbers of episodes and steps.

    The folder appears whole, or not at all. Minari's own `create_dataset_from_buffers` would hold
    all the games in memory, and write only under its root folder.
    """
    name, folder = dataset_id(folder), folder.resolve()
    with _scratch_for(folder) as scratch:
        draft, notes, tables = scratch / "data", list[dict[str, Any]](), set[Options]()
        # The space is the env's. It holds the observations in int8 too, at a quarter of the size.
        space = observation_box(game, LEARNER_DTYPE)
        storage = MinariStorage.new(draft, space, gymnasium.spaces.Discrete(game.actions.size))
        buffers = _buffers(games, notes, tables)
        while part := list(islice(buffers, _EPISODES_AT_ONCE)):
            _require_room(draft, part)
            storage.update_episodes(part)
            numbers = range(len(notes) - len(part), len(notes))
            storage.update_episode_metadata(notes[numbers.start :], numbers)
        if not notes:
            raise CardEnvsError("those games have no decision yet")
        ours = {"format": "cardenvs-dataset", "version": FORMAT_VERSION, "env": game.id, **about}
        storage.update_metadata(
            {"dataset_id": name, "minari_version": minari.__version__, "cardenvs": ours}
        )
        if len(tables) == 1:
            storage.update_metadata({"env_spec": _env_spec(game, *tables).to_json()})
        totals = int(storage.total_episodes), int(storage.total_steps)
        folder.mkdir(exist_ok=True)
        draft.replace(folder / "data")
    list_namespace(name)
    return totals


@contextmanager
def _scratch_for(folder: Path) -> Iterator[Path]:
    with writing(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder, f"another command is writing {folder}"):
            if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
                raise CardEnvsError(
                    f"{printable(str(folder))} exists already; give a new or empty folder"
                )
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".cardenvs-") as scratch:
                yield Path(scratch)


def _require_room(draft: Path, episodes: list[EpisodeBuffer]) -> None:
    """HDF5 crashes after a write that fails, so a plain file tries first.

    It begins where the dataset ends, so that it also meets any limit on a file's size.
    """
    with tempfile.TemporaryFile(dir=draft) as trial:
        trial.seek(sum(file.stat().st_size for file in draft.glob("*.hdf5")))
        for episode in episodes:
            size = episode.observations.nbytes + episode.infos["action_mask"].nbytes
            trial.write(bytes(2 * size + _OVERHEAD))


def _env_spec(game: Game, options: Options) -> EnvSpec:
    spec = gymnasium.spec(f"cardenvs/{game.gymnasium_name}-v{game.version}")
    return replace(spec, kwargs={"game": game.id, **options.model_dump(mode="json")})


def _buffers(
    games: Iterable[Played], notes: list[dict[str, Any]], tables: set[Options]
) -> Iterator[EpisodeBuffer]:
    """Each one's metadata is added to `notes`, and its game's options to `tables`."""
    for match, players, source in games:
        tables.add(match.options)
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
