"""The command, ended from outside while a bot is in an endless loop."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.arena.submissions import submit
from tests.processes import assert_all_end, is_running, wait_until

pytestmark = pytest.mark.slow

STUBBORN = """
    import pathlib, subprocess, sys
    def act(observation, mask):
        {before}
        pathlib.Path(__file__).with_name("stuck").touch()
        while True:
            try:
                while True: pass
            except BaseException: pass
"""
# A process that leaves both its group and its parent.
DAEMON = "import os, time; os.setsid(); os.fork() or time.sleep(600)"


@contextmanager
def stuck_arena(folder, *flags, before="pass"):
    """The command and its descendants, once greedy has played expert and the third bot is stuck."""
    bots = ["greedy", "expert", submit(folder, "ann", STUBBORN.format(before=before))]
    words = ["animal_rummy", *bots, "--games=20", "--threads=1", f"--out={folder}/r.json", *flags]
    command = subprocess.Popen(
        [sys.executable, "-m", "cardenvs", "arena", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's `&` ignores it
    )
    descendants = []
    try:
        wait_until(lambda: (folder / "ann" / "stuck").exists() or command.poll() is not None)
        descendants += psutil.Process(command.pid).children(recursive=True)
        yield command, descendants
    finally:
        command.kill()
        command.communicate()
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.mark.parametrize("flags", [[], ["--isolate"], ["--no-isolate"]])
def test_ctrl_c_names_the_bot_and_writes_what_was_finished(tmp_path, flags):
    with stuck_arena(tmp_path, *flags) as (command, descendants):
        command.send_signal(signal.SIGINT)
        printed, errors = command.communicate(timeout=60)
        assert not any(map(is_running, descendants))
    assert command.returncode == 130
    assert errors.splitlines()[-1].endswith(f"waiting for bot {tmp_path}/ann/agent.py")
    report = json.loads((tmp_path / "r.json").read_text())
    assert [match["games"] for match in report["matches"]] == [20] and "expert" in printed
    assert "agent.py" in report["interrupted"] and report["results"] == []


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("flag", ["--isolate", "--no-isolate"])
def test_no_process_outlives_the_command(tmp_path, ending, flag):
    before = f"subprocess.run([sys.executable, '-c', {DAEMON!r}])"
    with stuck_arena(tmp_path, flag, before=before) as (command, descendants):
        assert any(DAEMON in process.cmdline() for process in descendants)
        command.send_signal(ending)
        assert_all_end(descendants)
