import io
import re
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.bots.process.runner import Launcher
from cardenvs.cli import main
from cardenvs.table.seating import seat_bots

GAMES = ["zoomout", "animal_rummy"]
# Every menu has a choice 1 or a choice 2.
ANY_CHOICE = "2\n1\n" * 2000


def play(*arguments, typed="", exit_code=0, bots=("--against", "greedy")):
    result = CliRunner().invoke(
        main, ["play", "--seed", "1", *bots, *arguments], input=typed, catch_exceptions=False
    )
    assert result.exit_code == exit_code, result.output
    return result.output


@pytest.mark.parametrize("players", ["2", "6"])
@pytest.mark.parametrize("game", GAMES)
def test_a_person_plays_a_whole_game(game, players):
    output = play(game, "--players", players, typed=ANY_CHOICE)
    assert "Your hand:" in output
    assert "Game over." in output
    assert "Bye!" not in output


@pytest.mark.parametrize("game", GAMES)
def test_watching_needs_no_input_and_repeats_with_its_seed(game):
    output = play(game, "--watch", bots=())
    assert "Ada (expert), Ben (expert)" in output
    assert "Game over." in output
    assert "Your hand" not in output
    assert output == play(game, "--watch", bots=())


def test_the_person_never_sees_what_a_bot_draws():
    draws = re.findall(r"Ben draws (.*)\.", play("animal_rummy", typed=ANY_CHOICE))
    assert set(draws) == {"a card"}


def test_manual_calls_are_the_persons_own():
    output = play("zoomout", "--manual-calls", "0", "--forget", "1", typed="1\nno\n2\n" * 2000)
    assert 'You shout "ZOOMout!"' in output
    assert "You catch Ben forgetting!" in output
    assert "Game over." in output


def test_typos_and_help_ask_again():
    output = play("animal_rummy", "--first-player", "0", typed=b"drwa\n\xff\n99\nHELP\nDraw\n")
    assert '"drwa" is not on the list' in output
    assert '"99" is not on the list' in output
    assert "* Finish your turn by discarding one card." in output
    assert output.count("You draw the") == 1


class Interrupting(io.BytesIO):
    def readline(self, size=-1):
        raise KeyboardInterrupt


@pytest.mark.parametrize("typed", ["", "Quit\n1\n", Interrupting()], ids=["end", "quit", "ctrl-c"])
def test_leaving_is_clean(typed):
    assert play("zoomout", typed=typed).endswith("\nBye! Thanks for playing.\n")


def test_each_seat_can_have_its_own_bot():
    assert "Ben (greedy), Cleo (random)." in play("zoomout", "--against", "random")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chess"], "there is no game 'chess'"),
        (["zoomout", "--players", "7"], "'players'"),
        (["zoomout", "--seed", "-1"], "seed must be"),
        (["zoomout", "--against", "[red]\x1b.onnx"], r"there is no bot '[red]\x1b.onnx'"),
        (["zoomout", "--against", "random", "--players", "4"], "one for each of 3 seats, not 2"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    (line,) = play(*arguments, exit_code=1).splitlines()
    assert cause in line


def test_a_stunt_stays_text(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        '[[rule]]\ntrigger = "red"\neffect = "stunt"\nstunt = "[/b][red]:cat:\\u202e"\n'
    )
    output = play("zoomout", "--watch", "--rules", str(rules))
    assert r'On red: do the stunt "[/b][red]:cat:\u202e"' in output
    assert r'does the stunt "[/b][red]:cat:\u202e"' in output
    assert "\u202e" not in output


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda *_: 0, "is not legal now"),
        (lambda *_: "draw", "whole number"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_failing_bot_is_named_and_changes_nothing(act, cause):
    match = cardenvs.match("animal_rummy", seed=0, first_player=1)
    bots = seat_bots(
        match.game, match.options, [SimpleNamespace(act=act)], range(1, 2), 0, Launcher()
    )
    with pytest.raises(cardenvs.CardEnvsError, match=f"^Ben, the bot .* could not move: .*{cause}"):
        bots[1].move(match)
    assert match.actions == []


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("99\n" * 200, "in a row"), ("help\n" * 200, "in a row"), ("1" * 2_000_000, "at most")],
    ids=["not on the list", "help", "no line end"],
)
def test_a_pipe_that_never_chooses_ends_the_game(typed, cause):
    result = CliRunner().invoke(main, ["play", "animal_rummy", "--seed", "1"], input=typed)
    assert (result.exit_code, cause in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [("while True: time.sleep(0.01)", "more than 0.2 s"), ("raise SystemExit", "SystemExit")],
)
def test_a_python_file_that_hangs_or_exits_ends_the_game_with_a_message(
    tmp_path, monkeypatch, body, cause
):
    monkeypatch.setattr("cardenvs.bots.process.runner.FIRST_MOVE_SECONDS", 0)
    (path := tmp_path / "stuck.py").write_text(f"import time\ndef act(*seen):\n    {body}\n")
    limit = "0.2" if "sleep" in body else "60"
    flags = "--watch", "--move-seconds", limit
    output = play("animal_rummy", *flags, bots=("--against", str(path)), exit_code=1)
    assert re.search(f"could not move: .*{cause}", output)
