"""What people type is honored or refused."""

import tomllib
from pathlib import Path

import pytest

import cardenvs
from cardenvs.games import find_game
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.runs.config_file import layered, save_config
from tests.refusals import refused

GAME, FILE = "animal_rummy", Path("config.toml")
TINY = {"num_envs": 32, "steps": 1, "workers": 1, "eval_opponents": []}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_a_runs_file(added="", game=GAME, **keywords):
    save_config(Path(), TrainConfig.of(game, **keywords).completed())
    FILE.write_text(FILE.read_text() + added)


def config_of(game=GAME, **keywords):
    return TrainConfig.of(game, **layered(find_game(game), None, FILE, keywords))


def test_a_line_at_the_end_of_a_runs_file_is_a_setting():
    tables = {"opponents": "self:2,easy", "variants": [{"rules": "advanced"}, {}]}
    write_a_runs_file("rating_seconds = 7\n", "zoomout", rules="beginner", **tables)
    config = config_of("zoomout")
    assert (config.rating_seconds, config.opponents) == (7, {"self": 2, "easy": 1})


def test_a_pool_that_is_added_to_pure_self_play_gets_its_games():
    write_a_runs_file('opponents = "easy"\n')
    assert config_of().completed().opponent_share == 1


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("gae_lambda = 0.9\n", "given twice; keep one .*gae_lambda = 0.9"),
        ("gae_lambda = 0.9", "given twice; keep one .*gae_lambda = 0.9"),
        ("[opponents]\nexpert = 1.0\nclip_rang = 0.1\n", "'clip_rang' is no bot"),
        ("rating_seconds = 0,5\n", "rating_seconds = 0,5.*write numbers as in"),
        ("workers = 1.000\n", "without a point"),
    ],
)
def test_a_line_that_cannot_be_honored_is_named(added, message):
    write_a_runs_file(added)
    with pytest.raises(cardenvs.CardEnvsError, match=message):
        config_of()


@pytest.mark.parametrize(
    "keywords",
    [
        {"learning_rate": "0,003"},
        {"learning_rate": "2,5e-4"},
        {"entropy_coef": "0,1"},
        {"forget": "0,01"},
        {"speeds": "1,05"},
        {"steps": "500.000"},
    ],
    ids=str,
)
def test_a_number_that_reads_in_two_ways_is_refused(keywords):
    with refused(*keywords.values(), "write"):
        TrainConfig.of("zoomout", **keywords)


@pytest.mark.parametrize(
    ("text", "ends"), [("3e-3,0", (3e-3, 0)), ("0.0,0.01", (0, 0.01)), ("0,0", (0, 0))]
)
def test_a_schedule_still_takes_a_comma(text, ends):
    assert TrainConfig.of(GAME, learning_rate=text).learning_rate == ends


@pytest.mark.parametrize("network", ["sparse", "groups"])
def test_a_parent_changes_the_defaults_in_a_runs_file_and_nothing_else(network):
    write_a_runs_file(network=network, entropy_coef=0.07)
    config = config_of(init="champion")
    warm = TrainConfig.of(GAME, network=network, init="champion").completed()
    assert (config.shaping, config.entropy_coef) == (None, (0.07, 0.07))
    assert config.completed().learning_rate == warm.learning_rate != config_of().learning_rate


def test_a_parent_changes_nothing_in_a_file_of_ones_own():
    FILE.write_text("version = 2\nlearning_rate = [0.003, 0.0]")
    assert config_of(init="champion").learning_rate == (0.003, 0)


def test_a_flag_overrides_the_files_variants_only_in_its_own_option():
    write_a_runs_file(variants=[{"players": 3, "deck": (12, 4)}, {"players": 5}])
    tables = [(each.players, each.deck) for each in config_of(players=4).option_sets]
    assert tables == [(4, (12, 4)), (4, (8, 6))]
    with refused("a range of players or variants"):
        config_of(players="2-3")


def test_a_variant_that_unsets_an_option_survives_the_file():
    write_a_runs_file(first_player=1, variants=[{"first_player": None}, {}])
    assert [each.first_player for each in config_of().option_sets] == [None, 1]


def test_an_option_that_no_game_would_have_is_refused():
    with refused("every variant changes players"):
        cardenvs.train(GAME, "bot.onnx", players=3, variants=[{"players": 4}], **TINY)


def test_a_flag_and_its_setting_are_not_both_taken(command):
    result = command("train", GAME, "--out", "bot.onnx", "--steps", 1, "--set", "steps=2")
    assert "as a flag or with --set, not both" in result.stderr


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("sizes", "rated"), [((4, 5), 4), ((4, 2), 2)])
def test_ratings_are_at_a_table_that_the_run_trains_at(sizes, rated, capsys):
    keywords = TINY | {"eval_opponents": ["random"], "callback": lambda _: False}
    keywords |= {"steps": 10**6, "rating_seconds": 1e-9}
    cardenvs.train(GAME, "bot.onnx", variants=[{"players": size} for size in sizes], **keywords)
    assert f"Ratings are at {rated} players" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({}, {}),
        ({"opponents": "easy:1,expert:0"}, {"opponents": [["easy", 1]]}),
        ({"imitation_fraction": 0.5}, {"teacher": "expert"}),
    ],
)
def test_provenance_names_only_the_bots_that_took_part(keywords, named):
    cardenvs.train(GAME, "bot.onnx", **TINY, **keywords)
    settings = cardenvs.load_bot("bot.onnx", GAME).metadata.provenance["settings"]
    assert {key: settings[key] for key in settings.keys() & {"opponents", "teacher"}} == named
    written = tomllib.loads(Path("runs/bot-1/config.toml").read_text())
    assert written.keys() & {"opponents", "teacher"} == named.keys()


def test_numbers_may_stand_in_quotes():
    FILE.write_text('version = "2"\nsteps = "500"\nlearning_rate = "0.01"')
    config = config_of()
    assert (config.steps, config.learning_rate, config.kind) == (500, (0.01, 0.01), "sparse")
