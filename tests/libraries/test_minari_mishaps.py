"""A dataset that is stopped, or finds no room, leaves nothing behind."""

import errno
import os
import signal

import pytest
from click.testing import CliRunner

from cardenvs.cli import main
from cardenvs.core.files import locked

pytestmark = pytest.mark.library


def write(folder, games):
    words = "dataset", "animal_rummy", "greedy", "--games", games, "--out", folder / "games-v0"
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_a_full_disk_is_one_line_wherever_it_strikes(tmp_path):
    resource = pytest.importorskip("resource")
    assert write(tmp_path, 40).exit_code == 0  # in more than one part
    size = (tmp_path / "games-v0/data/main_data.hdf5").stat().st_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    (folder := tmp_path / "full").mkdir()
    for room in (100, size // 2, size * 4):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            result = write(folder, 400)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        (line,) = result.stderr.splitlines()
        assert "games-v0" in line and os.strerror(errno.EFBIG) in line
        assert (result.exit_code, list(folder.iterdir())) == (1, [])


def test_sigterm_leaves_no_draft(tmp_path, monkeypatch):
    from cardenvs.datasets import minari_folder

    monkeypatch.setattr(
        minari_folder, "_require_room", lambda *_: signal.raise_signal(signal.SIGTERM)
    )
    assert (write(tmp_path, 2).exit_code, list(tmp_path.iterdir())) == (130, [])


def test_a_second_command_is_refused_before_it_plays(tmp_path):
    with locked(tmp_path / "games-v0"):
        assert "another command is writing" in write(tmp_path, 2).stderr
