"""Whatever a file holds, its reader gives a result that works or one short CardEnvsError."""

import contextlib
import json
import warnings

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import cardenvs
from cardenvs.bots.files.format import MAX_METADATA_BYTES, parse_metadata
from cardenvs.bots.fit import check_options
from cardenvs.engine.saves import MAX_SAVE_BYTES
from tests.games.zoomout.test_rule_files import VARIANTS
from tests.refusals import refused
from tests.variety import play_out

ZOOMOUT = cardenvs.find_game("zoomout")
OPTIONS = {"players": 3, "rules": "advanced", "speeds": (1, 2, 3), "manual_calls": [1]}
RULES = VARIANTS["version"].replace("\n\n", "\n")
METADATA = {
    "format": "cardenvs-bot",
    "version": 1,
    "env": ZOOMOUT.id,
    "layout": ZOOMOUT.observation.hash,
    "trained_under": [ZOOMOUT.checked_options(OPTIONS).model_dump(mode="json")],
    "deterministic": True,
    "cardenvs_version": "0.1.0",
    "provenance": {"seed": 0},
}

fuzz = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
text = st.text(st.characters(max_codepoint=0x2FFF), max_size=12)
words = text | st.sampled_from(["7", "skip", "beginner", "1,2", "zoomout", "\x1b[2J", "x" * 999])
scalars = st.none() | st.booleans() | st.integers(-2, 200) | st.integers() | st.floats() | words
json_values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=4,
)
toml_values = scalars.map(json.dumps) | st.sampled_from(
    ["nan", "1979-05-27", "[]", "[[7]]", "{}", "{a.b = 1}", "0x" + "f" * 4000, "9" * 5000]
)


@st.composite
def edited(draw, value):
    """A copy of a JSON value with one part replaced, dropped or added, at any depth."""
    if not value or not isinstance(value, dict | list) or draw(st.integers(0, 9)) == 9:
        return draw(json_values)
    value = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    match draw(st.integers(0, 9)):
        case 9:
            del value[key]
        case 8 if isinstance(value, dict):
            value[draw(words)] = value[key]
        case _:
            value[key] = draw(edited(value[key]))
    return value


@st.composite
def damaged(draw, content):
    """These bytes with a stretch of them replaced."""
    start = draw(st.integers(0, len(content)))
    rest = content[start + draw(st.sampled_from([0, 1, 5, len(content)])) :]
    return content[:start] + draw(st.binary(max_size=4) | text.map(str.encode)) + rest


@st.composite
def edited_rules(draw):
    lines = RULES.splitlines()
    place = draw(st.integers(0, len(lines) - 1))
    key = draw(st.just(lines[place].split(" = ")[0].strip("[]")) | words.map(json.dumps))
    line = f"{key} = {draw(toml_values)}"
    lines[place] = draw(st.sampled_from([line, line, f"[{key}]", f"{key}.{line}", ""]))
    return "\n".join(lines).encode()


def json_variants(value):
    return edited(value).map(lambda v: json.dumps(v).encode()) | damaged(json.dumps(value).encode())


@contextlib.contextmanager
def works_or_is_refused():
    try:
        yield
    except cardenvs.CardEnvsError:
        with refused():
            raise


@pytest.fixture(scope="module")
def rule_file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "rules.toml"


@fuzz
@given(edited_rules() | damaged(RULES.encode()))
@example(f"[{'a' * 999}]\n".encode() * 2)
@example(RULES.replace('"7"', "[" * 300 + "]" * 300).encode())
def test_rule_files(rule_file, content):
    rule_file.write_bytes(content)
    with works_or_is_refused():
        match = cardenvs.match("zoomout", seed=0, rules=rule_file)
        assert play_out(match).winners


@pytest.mark.parametrize("is_resampled", [False, True], ids=["deal", "view"])
@fuzz
@given(data=st.data())
def test_saved_matches(game, is_resampled, data):
    match = cardenvs.match(game.id, seed=0, **OPTIONS if game is ZOOMOUT else {})
    match = match.resample(0, seed=0) if is_resampled else match
    for _ in range(5):
        match.step(match.legal_actions()[0])
    with works_or_is_refused():
        restored = cardenvs.restore(data.draw(json_variants(json.loads(match.save()))))
        assert play_out(restored).winners


@fuzz
@given(json_variants(METADATA))
def test_bot_metadata(content):
    with works_or_is_refused(), warnings.catch_warnings(action="ignore"):
        metadata = parse_metadata(content.decode(errors="replace"), "bot.onnx")
        known = metadata.option_sets("bot.onnx", ZOOMOUT)
        check_options("bot.onnx", known, ZOOMOUT, ZOOMOUT.checked_options(OPTIONS))
        assert metadata.env == ZOOMOUT.id


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def test_json_may_nest_200_levels_and_no_more():
    deepest = METADATA | {"provenance": {"notes": nested(198)}}
    assert parse_metadata(json.dumps(deepest), "bot.onnx").provenance == deepest["provenance"]
    with refused("recursion limit"):
        parse_metadata(json.dumps(METADATA | {"provenance": nested(201)}), "bot.onnx")
    with refused("recursion limit"):
        cardenvs.restore(json.dumps({"options": nested(201)}))


def test_size_is_checked_before_anything_is_parsed():
    with refused("at most 4,000,000 bytes"):
        cardenvs.restore("[" * (MAX_SAVE_BYTES + 1))
    with refused("more than 1,000,000 bytes"):
        parse_metadata("[" * (MAX_METADATA_BYTES + 1), "bot.onnx")
