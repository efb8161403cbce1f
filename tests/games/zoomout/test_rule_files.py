"""Users' own rules: files as people save them, and files with faults."""

import pytest

import cardenvs
from tests.games.zoomout.staging import IDLE, stage
from tests.refusals import refused

RULES = """\
[[rule]]
trigger = "7"
effect = "draw_two"

[[rule]]
trigger = "Wild"
effect = "stunt"
stunt = "say olé"
"""
STRIPS = [("7", "draw_two", ""), ("Wild", "stunt", "say olé")]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "my rules.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def strips_of(rules):
    options = cardenvs.match("zoomout", rules=rules).options
    return [(strip.trigger, strip.effect, strip.stunt) for strip in options.rules]


VARIANTS = {
    "plain": RULES,
    "byte order mark": "\ufeff" + RULES,
    "CRLF": RULES.replace("\n", "\r\n"),
    "both": "\ufeff" + RULES.replace("\n", "\r\n"),
    "blank lines and comments": "\n\n# mine\n" + RULES.replace("\n", "  \n\n"),
    "no last newline": RULES.strip(),
    "unquoted number": RULES.replace('"7"', "7"),
    "values in another case": RULES.replace("Wild", "WILD").replace("draw_two", "Draw Two"),
    "keys in another case": RULES.replace("rule", "Rule").replace("effect", "EFFECT"),
    "hyphen": RULES.replace("draw_two", "draw-two"),
    "version": "version = 1\n" + RULES,
    "stunt on two lines": RULES.replace('"say olé"', '"""say\r\n  olé"""'),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_gives_the_same_strips_however_it_was_saved(saved, variant):
    assert strips_of(saved(VARIANTS[variant])) == STRIPS


def test_a_path_may_be_a_string_and_a_built_in_name_may_be_in_any_case(saved):
    assert strips_of(str(saved(RULES))) == STRIPS
    assert strips_of("Beginner") == strips_of("beginner")


def test_a_rule_from_a_file_comes_into_force_and_fires(saved):
    path = saved('[[rule]]\ntrigger = "red"\neffect = "draw_two"')
    table = stage("ZOOM, red Z, red 2", "red 4, red 6", IDLE[0], rules=path)
    assert table.do("play ZOOM, play red Z, play red 4").hand_sizes == [1, 1, 4]


def test_a_saved_match_does_not_need_the_file(saved):
    path = saved(RULES)
    match = cardenvs.match("zoomout", rules=path)
    path.unlink()
    assert cardenvs.restore(match.save()).options == match.options


FAULTS = {
    "empty": ("", "'rule'"),
    "no rules": ("rule = []", "at least one"),
    "not TOML": ("skip on 7", "line 1"),
    "a word processor's quotes": (RULES.replace('"7"', "\u201c7\u201d"), "straight quotes"),
    "no-break space": (RULES.replace(" = ", " =\xa0"), "plain spaces"),
    "UTF-16": (RULES.encode("utf-16"), "UTF-8"),
    "Latin-1": (RULES.encode("latin-1"), "UTF-8"),
    "too large": (RULES + "#" * 70_000, "larger than"),
    "too deep": ("rule = " + "[" * 5000, "nested"),
    "too deep a key": ("rule" + ".a" * 30_000 + " = 1", "line 1 has more than 100 dots"),
    "too many digits": ("version = 0x" + "f" * 5000 + "\n" + RULES, "version"),
    "negative trigger": (RULES.replace('"7"', "-7"), "-7 is not one of"),
    "newer version": ("version = 2\n" + RULES, "version"),
    "unknown trigger": (RULES.replace('"7"', '"11"'), "#1 'trigger': '11' is not one of"),
    "ZOOM as trigger": (RULES.replace("Wild", "ZOOM"), "#2 'trigger'"),
    "unknown effect": (RULES.replace("draw_two", "dance"), "'dance' is not one of"),
    "no effect": (RULES.replace('effect = "draw_two"', ""), "'effect': is missing"),
    "names a seat": (RULES + "seat = 1", "'seat': is not a known key"),
    "stunt without words": (RULES.replace('stunt = "say olé"', ""), "needs its words"),
    "words without stunt": (RULES.replace('"stunt"', '"skip"'), "its effect is skip"),
    "control character": (RULES.replace("olé", "\\u001b[2J"), "control character"),
    "long stunt": (RULES.replace("olé", "o" * 300), "200 characters"),
    "repeated rule": (RULES + RULES, "#1 and #3"),
    "key in two cases": (RULES + 'Stunt = "hop"', "letter case"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(saved, fault):
    content, cause = FAULTS[fault]
    with refused("my rules.toml", cause):
        strips_of(saved(content))


@pytest.mark.parametrize("path", ["no such file.toml", "", ".", "a\0b", "x" * 5000], ids=len)
def test_a_path_that_is_no_file_is_refused(path):
    with refused("rule file", "beginner"):
        strips_of(path)
