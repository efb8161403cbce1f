"""`~`, symbolic links and any alphabet work wherever a path does."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main
from cardenvs.core.files import replacing
from tests.refusals import refused
from tests.variety import play_out

GAME, FOLDER = "animal_rummy", "~/Zoë's 動物"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (real := Path(FOLDER).expanduser()).mkdir()
    return real


def test_bots_and_rules_are_read_from_there(folder):
    (folder / "bot.onnx").write_bytes(cardenvs.load_bot("champion-v0", GAME).graph)
    (folder / "link.onnx").symlink_to("bot.onnx")
    (folder / "agent.py").write_text("def act(observation, mask): return mask.argmax()")
    bots = [f"{FOLDER}/link.onnx", f"{FOLDER}/agent.py"]
    report = cardenvs.compare(GAME, bots, games=2, save_games=f"{FOLDER}/games")
    assert [each.bot for each in report.results] == bots
    assert len(list(folder.glob("games/*.json"))) == 2
    zoomout = cardenvs.find_game("zoomout")
    shutil.copy(Path(cardenvs.__file__).parent / "games/zoomout/strips/beginner.toml", folder)
    given = (zoomout.checked_options({"rules": r}) for r in (f"{FOLDER}/beginner.toml", "beginner"))
    assert next(given).rules == next(given).rules


def test_the_commands_expand_what_the_shell_did_not(folder):
    (folder / "game.json").write_text(play_out(cardenvs.match(GAME, seed=0)).save())
    assert CliRunner().invoke(main, ["replay", f"{FOLDER}/game.json"]).exit_code == 0
    words = ["arena", GAME, "easy", "random", "--games=2", f"--out={FOLDER}/report.json"]
    assert CliRunner().invoke(main, words).exit_code == 0
    assert json.loads((folder / "report.json").read_text())["games"] == 2


def test_a_link_stays_a_link_when_it_is_written_to(folder):
    (link := folder / "latest").symlink_to("first")
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink() and (folder / "first").read_text() == "new"


def test_a_full_disk_names_the_file_and_leaves_nothing(folder):
    with refused("report.json: No space left"), replacing(folder / "report.json") as draft:
        draft.touch()
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(folder.iterdir())
