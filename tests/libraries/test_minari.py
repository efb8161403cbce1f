"""Minari is imported inside the tests, so that this module is collected without it."""

import runpy
import shutil
import sys
import warnings
import zipfile
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.bots.pool import Pool
from cardenvs.cli import main
from cardenvs.datasets.episodes import episodes_of
from tests.libraries.scripts import TRAINING, command

pytestmark = pytest.mark.library

TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


def written(*words, out="data-v0"):
    import minari

    command("dataset", *words, "--out", out)
    return minari.load_dataset(out)


def notes(dataset):
    return list(dataset.storage.get_episode_metadata(range(len(dataset))))


def refusal(*words, out="data-v0"):
    result = CliRunner().invoke(main, ["dataset", *words, "--out", out])
    assert result.exit_code == 1, result.output
    return result.output


def test_a_bot_may_be_a_module_of_the_working_folder(monkeypatch):
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    Path("my_bots.py").write_text("def first(observation, mask):\n    return mask.argmax()\n")
    assert len(written("animal_rummy", "my_bots:first", "--games", 2, "--seed", 0)) == 4


def test_an_episode_is_what_the_gymnasium_env_gave_that_seat(game):
    env = gymnasium.make(f"cardenvs/{game.gymnasium_name}-v0", players=3, shaping=0.1)
    env.action_space.seed(0)
    for seed in range(4):
        observation, info = env.reset(seed=seed)
        seen, masks, actions, rewards, over = [observation], [info["action_mask"]], [], [], False
        while not over:
            actions.append(env.action_space.sample(masks[-1]))
            observation, reward, over, _, info = env.step(actions[-1])
            seen.append(observation)
            masks.append(info["action_mask"])
            rewards.append(reward)
        episode = list(episodes_of(env.unwrapped.match))[info["seat"]]
        assert episode.actions == actions
        assert episode.rewards == pytest.approx(rewards, abs=1e-5)
        assert np.array_equal(episode.observations, seen)
        assert np.array_equal(episode.masks, masks)


def test_bots_games_open_in_minari_with_an_episode_for_each_seat(game):
    words = game.name, "expert", "random", "--players", 3, "--games", 6, "--seed", 0
    dataset = written(*words)
    about = notes(dataset)
    assert [note["seat"] for note in about] == [0, 1, 2] * 6
    assert [note["player"][0] for note in about[:6]] == list("ereeer")
    assert sum(note["win_share"] for note in about) == pytest.approx(6)
    for episode, note in zip(dataset, about, strict=True):
        assert episode.observations[0] in dataset.observation_space
        assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
        assert episode.rewards.sum() == pytest.approx((3 * note["win_share"] - 1) / 2)
        assert episode.terminations.nonzero()[0].tolist() == [len(episode) - 1]
    assert dataset.spec.dataset_id == "data-v0"
    assert dataset.recover_environment().unwrapped.options.players == 3
    assert np.array_equal(written(*words, out="again-v0")[17].actions, dataset[17].actions)


def collected(env, name):
    import minari

    env = minari.DataCollector(env)
    _, info = env.reset(seed=0)
    over = False
    while not over:
        *_, over, _, info = env.step(info["action_mask"].argmax())
    with warnings.catch_warnings(action="ignore"):  # it has no author
        return env.create_dataset(name)


def test_minaris_own_tools_list_recover_and_combine_every_kind_of_dataset():
    import minari
    from minari.namespace import list_local_namespaces

    cardenvs.compare("animal_rummy", ["easy", "greedy"], games=2, seed=0, save_games="games")
    played = written("animal_rummy", "greedy", "--games", 1, out="cards/bots/greedy-v0")
    replayed = written("animal_rummy", "games", out="replays-v1")
    assert set(minari.list_local_datasets()) == {"cards/bots/greedy-v0", "replays-v1"}
    assert list_local_namespaces() == ["cards", "cards/bots"]
    own = collected(replayed.recover_environment(), "own-v0")
    combined = minari.combine_datasets([played, replayed, own], "all-v0")
    assert len(combined) == 2 + 4 + 1
    space = combined.recover_environment().observation_space
    assert space == combined.observation_space
    assert all(episode.observations[0] in space for episode in combined)


@pytest.mark.parametrize(
    "out", [".", "plain", "a b-v0", "1.5-v0", "x/y-v0", "data/y-v0", "first-v0/y-v0"]
)
def test_a_folder_that_would_break_minaris_listing_is_refused(out):
    Path("first-v0/data").mkdir(parents=True)
    assert "Minari could not list" in refusal("animal_rummy", "greedy", out=out)
    assert sorted(path.name for path in Path().rglob("*")) == ["data", "first-v0"]


def test_outside_minaris_root_any_folder_will_do(monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", "root")
    command("dataset", "animal_rummy", "greedy", "--games", 1, "--out", "my games")
    assert minari.MinariDataset("my games/data").id == "my_games-v0"
    assert not Path("root").exists()


def test_an_env_with_a_pool_is_recovered_with_it():
    pool = Pool(["expert", "easy"], [3, 1])
    dataset = collected(gymnasium.make("cardenvs/AnimalRummy-v0", opponents=pool), "pool-v0")
    assert dataset.recover_environment().unwrapped.opponents == pool


def test_the_start_of_a_game_that_another_file_has_is_left_out():
    Path("games").mkdir()
    for seed, lengths in ((0, (4, 8, 999)), (1, (4, 8, 8))):
        for number, length in enumerate(lengths):
            match = cardenvs.match("animal_rummy", seed=seed)
            while not match.over and len(match.actions) < length:
                match.step(match.legal_actions()[-1])
            Path(f"games/{seed}-{number}.json").write_text(match.save())
    games = [note["game"] for note in notes(written("animal_rummy", "games"))]
    assert games == ["0-2.json"] * 2 + ["1-1.json"] * 2


def test_a_folder_of_replays_gives_its_games():
    shutil.copytree(TESTS / "table" / "samples", "games/old")
    match = cardenvs.match("zoomout", seed=0)
    for _ in range(12):
        match.step(match.legal_actions()[0])
    Path("games/UNFINISHED.JSON").write_text(match.save())
    Path("games/._UNFINISHED.JSON").write_bytes(b"\0")
    result = CliRunner().invoke(main, ["dataset", "zoomout", "games", "--out", "data-v0"])
    assert (result.exit_code, "of other games" in result.stderr) == (0, True)

    import minari

    dataset = minari.load_dataset("data-v0")
    assert {"UNFINISHED.JSON", "old/zoomout.json"} <= {note["game"] for note in notes(dataset)}
    for episode, note in zip(dataset, notes(dataset), strict=True):
        is_cut = note["game"] in ("UNFINISHED.JSON", "old/abandoned-v4.json")
        assert (episode.truncations[-1], episode.terminations[-1]) == (is_cut, not is_cut)


def test_bad_input_names_its_cause_and_leaves_nothing():
    Path("games").mkdir()
    assert "no replay of zoomout-v0" in refusal("zoomout", "games")
    assert "takes no bots" in refusal("zoomout", "games", "--games", "5")
    assert "no room for 3 bots" in refusal("zoomout", "greedy", "greedy", "greedy")
    assert "there is no bot" in refusal("zoomout", "nobody")
    assert "games must be" in refusal("zoomout", "greedy", "--games", "0")
    for name, deck in (("a", (8, 6)), ("b", (12, 4))):
        Path(f"games/{name}.json").write_text(cardenvs.match("animal_rummy", deck=deck).save())
    assert "b.json has another deck" in refusal("animal_rummy", "games")
    Path("games/b.json").write_text("{}")
    assert "b.json is damaged" in refusal("animal_rummy", "games")
    assert [path.name for path in Path().iterdir()] == ["games"]
    Path("games").rename("data-v0")
    assert "exists already" in refusal("zoomout", "greedy")


def test_a_stored_dataset_opens_and_its_seed_repeats_it():
    import minari

    zipfile.ZipFile(TESTS / "stored" / "samples" / "dataset-v1.zip").extractall()
    stored = minari.load_dataset("stored-v0")
    about = stored.storage.metadata["cardenvs"]
    again = written(about["env"], *about["bots"], "--games", 1, "--seed", about["seed"])
    assert notes(stored) == notes(again)
    for old, new in zip(stored, again, strict=True):
        assert np.array_equal(old.observations, new.observations)
        assert np.array_equal(old.actions, new.actions)


def test_a_clone_of_the_champion_beats_greedy():
    written("zoomout", "champion-v0", "--games", 300, "--seed", 0)
    with patch.object(sys, "argv", ["behavior_cloning.py", "data-v0"]):
        runpy.run_path(str(TRAINING / "behavior_cloning.py"), run_name="__main__")
    report = cardenvs.compare("zoomout", ["bot.onnx", "greedy"], games=2000, seed=0, threads=1)
    assert report.results[0].interval[0] > 0.5
