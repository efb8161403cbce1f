import json

from sb3_contrib import MaskablePPO

import cardenvs


def test_an_sb3_model_and_its_zip_are_rated_alike(tmp_path, command):
    model = MaskablePPO("MlpPolicy", cardenvs.sb3_vec_env("zoomout", 2), n_steps=32, seed=0)
    model.save(tmp_path / "model.zip")
    live = cardenvs.compare("zoomout", [model, "random"], games=200, seed=0).results[0]
    words = "arena", "zoomout", tmp_path / "model.zip", "random", "--games", 200, "--seed", 0
    result = command(*words, "--json")
    saved = json.loads(result.stdout)
    assert (live.bot, live.win_share) == ("MaskablePPO", saved["results"][0]["win_share"])
    assert len(saved["bots"][0]["sha256"]) == 64
    assert "can run code" in result.stderr


def test_a_sampling_file_gives_the_same_result_at_any_thread_count(bot_file):
    bots = [bot_file("zoomout"), "greedy"]
    one, three = (cardenvs.compare("zoomout", bots, games=2500, seed=0, threads=n) for n in (1, 3))
    assert one == three
    assert one.bots[0]["deterministic"] is False
