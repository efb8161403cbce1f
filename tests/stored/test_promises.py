"""What users wrote or stored with a release keeps working. Never edit a sample: add another."""

import csv
import io
import json
import pkgutil
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.arena.exploitability import Exploitability
from cardenvs.arena.report import Report
from cardenvs.bots.calling import answer
from cardenvs.cli import main
from tests.stored import public_names, transcripts

SAMPLES = Path(__file__).parent / "samples"
FACTS = json.loads((SAMPLES / "facts.json").read_bytes())  # what each gave when it was written


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_no_public_name_is_added_or_dropped_unseen():
    assert list(public_names.public_names()) == lines(public_names.LIST)


@pytest.mark.parametrize("path", public_names.SHOWN)
def test_a_name_that_the_manual_shows_is_no_alias(path):
    assert pkgutil.resolve_name(path).__module__ == path.partition(":")[0]


def test_a_seeded_game_goes_as_it_always_has(game):
    assert transcripts.transcript(game) == lines(transcripts.FOLDER / f"{game.id}.txt")


@pytest.mark.parametrize("name", FACTS["champions"])
def test_a_rated_champion_is_frozen(name):
    game, bot = name.split()
    assert cardenvs.load_bot(bot, game).sha256 == FACTS["champions"][name]


@pytest.mark.parametrize("name", FACTS["matches"])
def test_a_saved_match_opens_at_the_same_position(name):
    match = cardenvs.restore((SAMPLES / name).read_bytes())
    assert [len(match.actions), transcripts.digest(match.full_state())] == FACTS["matches"][name]


@pytest.mark.parametrize("name", FACTS["histories"])
def test_a_saved_match_gives_the_same_history(name):
    history = cardenvs.restore((SAMPLES / name).read_bytes()).history(1)
    assert transcripts.digest(np.array(history, np.int16)) == FACTS["histories"][name]


def test_a_saved_match_keeps_its_laid_cards_in_their_sets():
    match = cardenvs.restore((SAMPLES / "match-v4-animal_rummy-view.json").read_bytes())
    assert "red set: red cat, red fish, red pig" in match.describe(0)
    assert "dog set: red dog, yellow dog, green dog" in match.describe(0)


def test_a_rule_file_gives_the_same_strips():
    options = cardenvs.match("zoomout", rules=SAMPLES / "rules-v1.toml").options
    assert options.model_dump(mode="json")["rules"] == FACTS["rules"]


def opening_chances(path):
    match = cardenvs.match("animal_rummy-v0", seed=0)
    match.step(match.legal_actions()[0])
    chances = cardenvs.load_bot(path, match.game.id).probabilities(*match.observe(match.seat))
    return chances[match.legal_actions()].tolist()


def test_a_bot_file_with_memory_and_history_gives_the_same_moves():
    bot = cardenvs.load_bot(SAMPLES / "bot-v2.onnx", "animal_rummy-v0", deterministic=True)
    match, memory = cardenvs.match(bot.game.id, seed=0), bot.initial_memory()
    for _ in range(6):
        action, memory = answer(bot, match, memory)
        match.step(action)
    assert [*match.actions, *memory] == pytest.approx(FACTS["bot-v2"], abs=1e-4)


@pytest.mark.slow
def test_a_checkpoint_with_settings_resumes_with_them(tmp_path):
    (folder := tmp_path / "runs" / "bot-1").mkdir(parents=True)
    shutil.copy(SAMPLES / "checkpoint-v2-selfplay.pt", folder / "checkpoint.pt")
    rating = cardenvs.train("animal_rummy", tmp_path / "bot.onnx", resume=True, steps=512)
    assert (rating.steps, rating.metrics["train/learning_rate"]) == (512, pytest.approx(0.004))


def test_a_bot_file_gives_the_same_chances():
    chances = opening_chances(SAMPLES / "bot-v1.onnx")
    assert chances == pytest.approx(FACTS["chances"]["selfplay"], abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("learner", FACTS["chances"])
def test_a_checkpoint_exports_the_same_bot_and_resumes(learner, tmp_path):
    def command(*words):
        result = CliRunner().invoke(main, [*map(str, words), "--out", str(bot)])
        assert result.exit_code == 0, result.output

    bot, saved = tmp_path / "bot.onnx", tmp_path / "runs" / "bot-1" / "checkpoint.pt"
    saved.parent.mkdir(parents=True)
    shutil.copy(SAMPLES / f"checkpoint-v1-{learner}.pt", saved)
    command("export", saved, "--game", "animal_rummy")
    assert opening_chances(bot) == pytest.approx(FACTS["chances"][learner], abs=1e-4)
    command(
        "train", "animal_rummy", "--players", 2, "--learner", learner, "--resume", "--steps", 40_000
    )
    assert cardenvs.load_bot(bot, "animal_rummy").metadata.provenance["steps"] == 40_960


def test_an_arena_report_opens_whole_and_its_seed_repeats_it():
    text = (SAMPLES / "arena-v1.json").read_bytes()
    report = Report.model_validate_json(text)
    assert json.loads(report.to_json()) == json.loads(text)
    assert list(csv.reader(io.StringIO(report.to_csv()))) == list(
        csv.reader(lines(SAMPLES / "arena-v1.csv"))
    )
    bots = [bot["built_in"] for bot in report.bots]
    again = cardenvs.compare(
        report.env, bots, games=report.games, seed=report.seed, **report.options
    )
    assert [each.win_share for each in again.results] == pytest.approx(
        [each.win_share for each in report.results]
    )


@pytest.mark.parametrize("name", ["arena-v2", "arena-v2-luck", "arena-v3"])
def test_a_tournaments_report_opens_whole(name):
    text = (SAMPLES / f"{name}.json").read_bytes()
    report = Report.model_validate_json(text)
    assert json.loads(report.to_json()) == json.loads(text)
    assert report.to_csv().splitlines() == lines(SAMPLES / f"{name}.csv")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_exploit_report_opens_whole(version):
    text = (SAMPLES / f"exploit-v{version}.json").read_bytes()
    report = Exploitability.model_validate_json(text)
    assert report.model_dump(mode="json") == json.loads(text)
