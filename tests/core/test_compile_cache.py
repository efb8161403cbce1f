"""Compiled code is reused between processes, and never when it is stale or another game's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs
from tests.variety import play_out

pytestmark = pytest.mark.slow

PLAY = """
import random, sys, cardenvs
for game in sys.argv[1:]:
    match, rng = cardenvs.match(game, seed=0), random.Random(0)
    while not match.over:
        match.step(rng.choice(match.legal_actions()))
    print(match.full_state().tolist())
"""
HAND_SIZE = """
import cardenvs
print(int(cardenvs.match("animal_rummy").states["hands"][0, 0]).bit_count())
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package that has never been compiled."""
    source, ignore = Path(cardenvs.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "cardenvs", ignore=ignore)


def run(package, script, *args):
    """The lines that the script printed, and whether it said that it compiled."""
    places = {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-c", script, *args]
    done = subprocess.run(
        command, cwd=package.parent, env=os.environ | places, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), "compiling" in done.stderr


def test_an_edit_to_a_callee_in_another_file_is_noticed(package):
    assert run(package, HAND_SIZE) == (["7"], True)
    assert run(package, HAND_SIZE) == (["7"], False)
    rules = package / "games" / "animal_rummy" / "rules.py"
    rules.write_text(rules.read_text().replace("return 7 if", "return 5 if"))
    assert run(package, HAND_SIZE) == (["5"], True)


def test_an_edit_in_a_subpackage_is_noticed(package):
    folder = package / "games" / "animal_rummy"
    (folder / "house").mkdir()
    (folder / "house" / "__init__.py").write_text("HAND = 7")
    rules = (folder / "rules.py").read_text().replace("return 7 if", "return HAND if")
    (folder / "rules.py").write_text(f"{rules}\nfrom .house import HAND\n")
    assert run(package, HAND_SIZE) == (["7"], True)
    (folder / "house" / "__init__.py").write_text("HAND = 7 - 2")
    assert run(package, HAND_SIZE) == (["5"], True)


def test_games_compiled_in_separate_processes_load_into_one(package):
    names = [game.name for game in cardenvs.games.GAMES]
    ends = [str(play_out(cardenvs.match(name, seed=0)).full_state().tolist()) for name in names]
    for name, end in zip(names, ends, strict=True):
        assert run(package, PLAY, name) == ([end], True)
    assert run(package, PLAY, *names) == (ends, False)
    assert run(package, PLAY, *reversed(names)) == (ends[::-1], False)
