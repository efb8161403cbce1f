"""A game from outside the package. It runs in other processes, to stay out of this one's list."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cardenvs
from cardenvs.games import zoomout
from tests.refusals import refused

ROOT = Path(__file__).parent.parent


def python(*words, cwd=ROOT, how="-m"):
    command, env = [sys.executable, how, *map(str, words)], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_name_cannot_be_taken_twice():
    with refused("already", "zoomout-v0"):
        cardenvs.add_game(zoomout.GAME)


VERSIONS = """
import pickle, sys, cardenvs
import tests.games.tricks.next_version
for name in sys.argv[2:]:
    games = cardenvs.batch(name, 50, seed=0)
    games.reset()
    print([games.step(games.random_actions()) for _ in range(30)][-1].rewards[:, 0].tolist())
open(sys.argv[1], "wb").write(pickle.dumps([cardenvs.match(name) for name in sys.argv[2:]]))
"""
UNPICKLE = "import pickle, sys; print([m.game for m in pickle.load(open(sys.argv[1], 'rb'))])"
NETWORKS = """
import torch
from cardenvs.engine.batch import Batch
from cardenvs.learn.networks.config import NetworkConfig
from tests.games.tricks import GAME
rows = torch.tensor(Batch(GAME, GAME.options(), 3).reset().observation)
for large in (False, True):
    network = NetworkConfig(seats=2, large=large).build(GAME, GAME.options())
    print(type(network).__name__, *network(rows).shape)
"""
SPARSE = """
import sys, cardenvs, numpy as np, torch
from cardenvs.bots.files.runtime import open_session
from tests.games.tricks import GAME
from tests.network.samples import positions, random_weights
from cardenvs.learn.networks.sparse import SparseNetwork
assert GAME.features is None
cardenvs.export(SparseNetwork(random_weights("tricks")), sys.argv[1], "tricks")
bot, (rows, masks) = cardenvs.load_bot(sys.argv[1], "tricks"), positions("tricks", 2)
features = cardenvs.features("tricks", rows, masks)
assert np.array_equal((features > 0).sum(1), (rows > 0).sum(1) + masks.sum(1))
assert len(np.unique(features, axis=0)) == len(np.unique(np.hstack([rows, masks]), axis=0))
logits = open_session(bot.graph).run(["logits"], {"features": features, "action_mask": masks})[0]
assert np.array_equal(logits.argmax(1), bot.act(rows, masks))
print(cardenvs.compare("tricks", [bot, "expert"], games=400, seed=0).results[0].win_share)
"""


@pytest.mark.slow
def test_two_versions_with_one_state_keep_their_own_rules_and_pickles(tmp_path):
    def winners(*names):
        return python(VERSIONS, tmp_path / "matches", *names, how="-c").splitlines()

    old, new = *winners("tricks-v0"), *winners("tricks-v1")
    assert old != new
    assert winners("tricks-v1", "tricks-v0") == [new, old]
    assert winners("tricks-v0", "tricks") == [old, new]
    unpickled = python(UNPICKLE, tmp_path / "matches", how="-c")
    assert unpickled.strip() == "[<Game tricks-v0>, <Game tricks-v1>]"


@pytest.mark.slow
def test_its_card_groups_give_it_both_weight_sharing_networks():
    assert python(NETWORKS, how="-c").splitlines() == ["GroupNetwork 3 49", "HandNetwork 3 49"]


@pytest.mark.slow
def test_plain_features_give_it_the_sparse_network(tmp_path):
    assert 0 < float(python(SPARSE, tmp_path / "bot.onnx", how="-c")) < 0.5


@pytest.mark.slow
def test_it_passes_the_shared_suite():
    folders = [f"tests/{name}" for name in ("core", "games", "bots", "envs")]
    summary = python("pytest", "-q", "-p", "tests.games.tricks", "-k", "tricks", *folders)
    assert int(summary.splitlines()[-1].split()[0]) > 100


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["maskable-ppo", "selfplay"])
def test_it_trains_exports_rates_and_plays(learner, tmp_path):
    def command(name, *words):
        return python("tests.games.tricks", name, "tricks", *words, cwd=tmp_path)

    # Whether the groups network learns this game depends on its first weights.
    network = ["--set", "network=plain"] if learner == "maskable-ppo" else []
    budget = "--steps", 300_000, "--seed", 0
    command("train", "--learner", learner, *network, *budget, "--out", "bot.onnx")
    report = json.loads(command("arena", "bot.onnx", "random", "--seed", 1, "--json"))
    assert report["results"][0]["interval"][0] > 0.53
    assert "the game!" in command("play", "--watch", "--against", "bot.onnx", "--seed", 1)
