import pytest
from rich.text import Text

from cardenvs.table.menu import AnswerError, Menu
from cardenvs.views.protocols import Choice, Question

NAMES = ["play red 7", "play red 10", "play blue 2", "play ZOOM", "draw", "play green Z"]


def menu(actions=range(5), **settings):
    choices = [Choice(action, Text(NAMES[action].removeprefix("play "))) for action in actions]
    return Menu(Question(Text("Well?"), choices, "Match red.", **settings), NAMES)


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        ("1", 0),
        (" 5) ", 4),
        ("2", 1),
        ("7", 0),
        ("red 7", 0),
        ("RED7", 0),
        ("10 red", 1),
        ("Play the Blue 2", 2),
        ("blue", 2),
        ("zoo", 3),
        ("dr", 4),
    ],
)
def test_an_answer_is_a_number_a_name_or_a_part(answer, action):
    assert menu().action_for(answer) == action


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("red", r"could mean 1\) red 7 or 2\) red 10"),
        ("green z", "cannot choose .* Match red"),
        ("z", "cannot choose"),
        ("red 1", "not on the list"),
        ("bleu", '"bleu" is not on the list'),
        ("0", "a number from 1 to 5"),
        ("-1", "a number from 1 to 5"),
        ("9" * 5000, "not on the list"),
        ("\x1b[2J", r"\\x1b"),
        ("", "a number from 1 to 5"),
    ],
    ids=lambda value: value[:12],
)
def test_a_refused_answer_says_why(answer, reason):
    with pytest.raises(AnswerError, match=reason):
        menu().action_for(answer)


def test_enter_takes_the_only_choice_or_the_default():
    assert menu([4]).action_for("") == 4
    assert menu(default=3).action_for("") == 3
    assert "ZOOM (Enter)" in menu(default=3).lines(80)[1].plain


def test_a_narrow_screen_gets_one_column():
    assert len(menu().lines(5)) == 1 + 5
