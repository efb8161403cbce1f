"""Games that other packages name in an entry point, and the numbers of players that they seat."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs import games
from cardenvs.cli import main
from cardenvs.core.game import Options
from cardenvs.table.web import catalog
from tests.refusals import refused

ROOT = Path(__file__).parent.parent
DUET = """
from dataclasses import replace
from cardenvs.games import animal_rummy

class Options(animal_rummy.GAME.options):
    player_counts = (3, 4)
    tempo: int = 1

GAME = replace(animal_rummy.GAME, name="duet", gymnasium_name="Duet", options=Options)
"""


def write_package(folder, entry_point):
    """As pip leaves one."""
    info = folder / "more_games-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: more-games\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[cardenvs.games]\n{entry_point}\n")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The game is forgotten after the test, and never reaches the other libraries' registries."""

    def install(code, entry_point="duet = more_games:GAME"):
        write_package(tmp_path, entry_point)
        (tmp_path / "more_games.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        games.load_installed_games.cache_clear()

    known = list(games.GAMES)
    monkeypatch.setattr(games, "_registries", [])
    yield install
    games.GAMES[:] = known
    games.load_installed_games.cache_clear()
    sys.modules.pop("more_games", None)


@pytest.mark.parametrize("name", ["duet", "Duet", "duet-v0"])
def test_it_is_imported_only_when_it_is_asked_for(install, name):
    install(DUET)
    games.find_game("zoomout")
    with refused("the games are", "zoomout", "duet"):
        games.find_game("trio")
    assert "more_games" not in sys.modules
    assert games.find_game(name).id == "duet-v0"


def test_an_entry_point_may_name_a_module_that_adds_its_game(install):
    install(f"{DUET}\nimport cardenvs; cardenvs.add_game(GAME)", "duet = more_games")
    assert games.find_game("duet").id == "duet-v0"


def test_the_command_takes_its_flags_and_its_numbers_of_players(install):
    install(DUET)
    said = CliRunner().invoke(main, "arena --tempo 2 duet greedy random --players 2").output
    assert "seats 3 or 4, not 2" in said
    assert "--tempo" in CliRunner().invoke(main, "arena duet --help").output
    games.GAMES.pop()
    assert "--tempo" not in CliRunner().invoke(main, "arena zoomout --help").output


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import no_such_package", "no_such_package"),
        ("raise SystemExit('bye')", "bye"),
        ("GAME = 3", "no game of that name"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_broken_one_is_named_and_harms_no_other_game(install, code, cause):
    install(code)
    with refused("duet", "more_games:GAME", cause):
        cardenvs.match("duet")
    assert CliRunner().invoke(main, "arena zoomout --help").exit_code == 0
    with pytest.warns(UserWarning, match=cause):
        assert catalog.offered_games() == list(games.BUILT_IN_GAMES)


@pytest.mark.parametrize(
    ("stated", "counts", "words"),
    [(4, (4,), "seats 4,"), ({4, 2}, (2, 4), "2 or 4"), (range(3, 6), (3, 4, 5), "3 to 5")],
)
def test_a_game_seats_the_numbers_that_it_states(stated, counts, words):
    class Seated(Options):
        player_counts = stated

    assert Seated.player_counts == counts
    assert [Seated(players=count).players for count in counts] == list(counts)
    assert (Seated().players, Options().players) == (counts[0], 2)
    with pytest.raises(ValueError, match=words):
        Seated(players=6)


@pytest.mark.parametrize("stated", [(), (1, 2), 7, "two"])
def test_numbers_that_the_engine_cannot_seat_are_refused(stated):
    with refused("player_counts"):

        class Seated(Options):
            player_counts = stated


@pytest.mark.slow
def test_the_plain_command_plays_it_even_in_isolated_processes(tmp_path):
    write_package(tmp_path, "tricks = tests.games.tricks:GAME")
    words = "-m cardenvs arena tricks expert random --games 200 --seed 0 --isolate --json"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path, ROOT]))}
    report = json.loads(subprocess.check_output([sys.executable, *words.split()], env=env))
    assert report["env"] == "tricks-v0"
    assert report["results"][0]["win_share"] > 0.5
