"""Every command treats a user's bot alike."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.arena import statistics
from cardenvs.bots.python_files import code_identity
from cardenvs.cli import main
from cardenvs.core.streams import output_to_stderr

GAME = "animal_rummy"
FIRST_LEGAL = "def bot(observation, mask): return mask.argmax()"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    "line", [f"arena {GAME} loud.py easy --games 2", f"play {GAME} --watch --against loud.py"]
)
def test_what_a_bot_prints_goes_to_standard_error(line):
    Path("loud.py").write_text(
        "print('LOADING')\ndef act(o, m): print('HMM', flush=True); return m.argmax()"
    )
    result = run(line)
    assert result.exit_code == 0
    for word in ("LOADING", "HMM"):
        assert word in result.stderr and word not in result.stdout


def test_so_does_what_its_compiled_code_or_its_children_print(capfd):
    with output_to_stderr():
        os.write(1, b"theirs")
    os.write(1, b"ours")
    assert capfd.readouterr() == ("ours", "theirs")


def test_a_bot_that_exits_does_not_end_a_game_in_silence():
    Path("quits.py").write_text("def act(o, m): raise SystemExit")
    result = run(f"play {GAME} --watch --against quits.py")
    assert (result.exit_code, "quits.py, could not move: SystemExit" in result.stderr) == (1, True)


@pytest.mark.parametrize("wrong", [None, True, 1.0, [0]])
@pytest.mark.parametrize("batched", [False, True])
def test_an_answer_that_is_no_action_is_blamed_where_it_was_given(wrong, batched):
    seen = []

    def row(observation, mask):
        seen.append(observation.copy())
        return wrong if len(seen) == 3 else mask.argmax()

    def batch(observations, masks):
        return list(map(row, observations, masks))

    batch.batched = True
    with pytest.raises(cardenvs.CardEnvsError, match="whole numbers") as caught:
        cardenvs.compare(GAME, [batch if batched else row, "random"], games=20, seed=0)
    position = cardenvs.restore(caught.value.report.failures[0].position)
    assert np.array_equal(position.observe(position.seat)[0], seen[2])


def test_bots_of_one_name_are_told_apart_by_their_code():
    Path("team").mkdir()
    Path("team/__init__.py").write_text("raise RuntimeError('identifying must not run this')")
    for name in ("ann", "bob"):
        Path(f"team/{name}.py").write_text(f"{FIRST_LEGAL}\nother = bot  # {name}")
    sys.path.append(str(Path.cwd()))
    sources = ["team.ann:bot", "team.ann:other", "team.bob:bot", "team/ann.py:bot"]
    identities = [code_identity(source) for source in sources]
    assert len(set(map(json.dumps, identities))) == len(sources)
    assert identities[0]["sha256"] != identities[2]["sha256"]


def test_a_module_named_like_one_of_pythons_is_found():
    Path("test.py").write_text(FIRST_LEGAL)
    report = json.loads(run(f"arena {GAME} test:bot easy --games 2 --json").stdout)
    assert (report["games"], len(report["bots"][0]["sha256"])) == (2, 64)


def test_a_module_named_like_an_installed_one_is_told_of_the_clash():
    Path("click.py").write_text(FIRST_LEGAL)
    result = run(f"arena {GAME} click:bot easy --games 2")
    assert (result.exit_code, "not click.py in this folder" in result.stderr) == (1, True)


def test_a_rating_is_no_surer_than_its_few_deals_allow():
    def width(deals):
        _, low, high = statistics.ratings({(0, 1): np.full(deals, 0.5)}, 2, anchor=0)[1]
        return high - low

    assert width(1) > width(10) > 50 > width(1000)
