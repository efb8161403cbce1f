"""What Windows lacks or does otherwise, simulated here."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cardenvs.core import files
from tests.refusals import refused

# Other packages choose their code by the platform as they load, so they come first.
AS_ON_WINDOWS = """
import os, signal, subprocess, sys
import asyncio, click, filelock, gymnasium, numba, onnxruntime, pettingzoo, psutil, rich.progress
{libraries}
for name in "fork killpg setpgid geteuid sched_getaffinity sched_getscheduler".split():
    vars(os).pop(name, None)
for name in "SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE setitimer".split():
    vars(signal).pop(name, None)
# On Windows, these two kill without that signal.
subprocess.Popen.kill = psutil.Process.kill = lambda process: process.send_signal(9)
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "resource", "termios"]))
from cardenvs.cli import main
for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as end:
        print("status", end.code)
"""


def run(folder, *lines, libraries=""):
    """With the encoding that Windows gives a pipe, and an error for a file that names none."""
    flags = "-X", "warn_default_encoding", "-W", "always::EncodingWarning"
    command = [sys.executable, *flags, "-c", AS_ON_WINDOWS.format(libraries=libraries), *lines]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, input=b"")
    said = done.stderr.decode("cp1252")
    assert done.returncode == 0, said
    package = str(Path(files.__file__).parents[1])
    assert not [each for each in said.splitlines() if package in each and "EncodingW" in each]
    statuses = [each[7:] for each in done.stdout.splitlines() if each.startswith(b"status ")]
    return list(map(int, statuses)), said


def test_rating_and_playing_work_and_the_report_says_what_isolation_lacks(tmp_path):
    (tmp_path / "動物.py").write_text("def act(observation, mask): return mask.argmax()")
    arena = "arena animal_rummy 動物.py champion --games 2"
    statuses, _ = run(
        tmp_path,
        f"{arena} --out report.html --out report.csv --save-games games",
        "replay games/match1-deal0-seat0.json",
        "play animal_rummy --watch --against 動物.py --seed 0",
        f"{arena} --move-seconds 60",
    )
    assert statuses == [0, 0, 0, 0]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "動物" in page and "one process for all its seats" in page


@pytest.mark.slow
@pytest.mark.parametrize("network", ["sparse", "groups"])
def test_training_works(network, tmp_path):
    train = "train animal_rummy --out 動物.onnx --set num_envs=32 --set eval_opponents="
    libraries = "import torch._dynamo, onnxscript, sb3_contrib"
    lines = f"{train} --steps 1 --set network={network}", f"{train} --steps 2000 --resume"
    assert run(tmp_path, *lines, libraries=libraries)[0] == [0, 0]


@pytest.mark.parametrize("refusals", [2, 100])
def test_replacing_a_file_waits_a_while_for_another_program(tmp_path, monkeypatch, refusals):
    (path := tmp_path / "bot.onnx").write_text("old")
    rename, attempts = Path.replace, []

    def while_open(draft, target):
        attempts.append(target)
        if len(attempts) <= refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        rename(draft, target)

    def write():
        with files.replacing(path) as draft:
            draft.write_text("new")

    monkeypatch.setattr(Path, "replace", while_open)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    if refusals == 2:
        write()
    else:
        with refused("bot.onnx: Access is denied", "open in another program"):
            write()
    assert path.read_text() == ("new" if refusals == 2 else "old")
    assert list(tmp_path.iterdir()) == [path]
