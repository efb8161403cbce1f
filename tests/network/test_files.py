"""A sparse network's bot file: how it plays, what others make of it, and what is refused."""

import json
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

import cardenvs
from cardenvs import CardEnvsError
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.runtime import open_session
from cardenvs.bots.files.sparse import sparse_file
from cardenvs.games.animal_rummy import GAME
from tests.network.samples import positions, random_weights


def file_of(weights, **keywords):
    return sparse_file(weights, [weights.game.options(players=3)], {"seed": 7}, **keywords)


def opened(content, **keywords):
    return ExportedBot(content, GAME, GAME.options(players=3), **keywords)


@pytest.fixture(scope="module")
def content():
    return file_of(random_weights(GAME.name))


@pytest.fixture
def path(content, tmp_path):
    (tmp_path / "bot.onnx").write_bytes(content)
    return tmp_path / "bot.onnx"


@pytest.mark.parametrize(("width", "depth"), [(32, 0), (32, 1), (64, 2)])
def test_onnxruntime_gives_the_engines_outputs(game, width, depth):
    weights, (rows, masks) = random_weights(game.name, width, depth), positions(game.name)
    content = file_of(weights)
    onnx.checker.check_model(content, full_check=True)
    bot = ExportedBot(content, game, game.options(players=3))
    assert np.array_equal(bot.weights.rows, weights.rows)
    logits, values = bot.weights.evaluate(rows, masks)
    for described in masks, None:
        inputs = {"features": cardenvs.features(game.id, rows, described), "action_mask": masks}
        theirs = open_session(content).run(["logits", "value"], inputs)
        np.testing.assert_allclose(theirs[0], np.nan_to_num(logits), rtol=0, atol=1e-4)
        np.testing.assert_allclose(theirs[1], values, atol=1e-4)


def test_the_features_of_one_row_are_those_of_a_batch():
    rows, masks = positions(GAME.name)
    many = cardenvs.features(GAME.id, rows, masks)
    assert many.dtype == np.int32
    assert np.array_equal(cardenvs.features(GAME.id, rows[5].tolist(), masks[5]), many[5])
    for bad in rows[:, 1:], rows / 2, -rows, "cards":
        with pytest.raises(CardEnvsError):
            cardenvs.features(GAME.id, bad)


def test_it_is_an_ordinary_bot(content):
    bot, (rows, masks) = pickle.loads(pickle.dumps(opened(content))), positions(GAME.name)
    chances = bot.probabilities(rows, masks)
    assert np.array_equal(chances > 0, masks == 1) and np.allclose(chances.sum(axis=1), 1)
    assert np.array_equal(bot.act(rows, masks), chances.argmax(axis=1))
    assert bot.act(rows[3], masks[3]) == chances[3].argmax()
    assert bot.act(rows[:0], masks[:0]).shape == (0,)
    assert 0 <= bot.value(rows[3], masks[3]) <= 1
    assert (bot.metadata.version, bot.metadata.provenance) == (3, {"seed": 7})
    with pytest.raises(CardEnvsError, match="unscaled"):
        bot.act(-rows, masks)


def test_a_file_that_samples_follows_its_probabilities():
    bot = opened(file_of(random_weights(GAME.name), deterministic=False), seed=0)
    rows, masks = positions(GAME.name)
    row, mask = (each[[masks.sum(axis=1).argmax()] * 4000] for each in (rows, masks))
    shares = np.bincount(bot.act(row, mask), minlength=mask.shape[1]) / 4000
    np.testing.assert_allclose(shares, bot.probabilities(row[0], mask[0]), atol=0.03)


def test_on_another_deck_it_warns_and_plays(path):
    with pytest.warns(UserWarning, match="may play badly: it trained with deck"):
        bot = cardenvs.load_bot(path, GAME.id, players=3, deck=(12, 4))
    match = cardenvs.match(GAME.id, seed=0, players=3, deck=(12, 4))
    assert bot.act(*match.observe(match.seat)) in match.legal_actions()


def test_the_master_searches_around_it(path):
    master = cardenvs.load_bot(f"master@8+{path}", GAME.id, seed=0, players=3)
    rows, masks = (each[:8] for each in positions(GAME.name))
    assert masks[range(8), master.act(rows, masks)].all()


PLAY = """
import sys, cardenvs
bot = cardenvs.load_bot(sys.argv[1], "animal_rummy", players=3)
match = cardenvs.match("animal_rummy", seed=0, players=3)
match.step(bot.act(*match.observe(match.seat)))
assert not {"onnxruntime", "torch"} & set(sys.modules)
"""


def test_it_plays_without_onnxruntime_or_torch(path):
    subprocess.run([sys.executable, "-c", PLAY, path], check=True)


def tensor(model, name="embeddings.weight"):
    return next(each for each in model.graph.initializer if each.name == name)


def with_weight(place, value, name="embeddings.weight"):
    def forge(model):
        numbers = np.frombuffer(tensor(model, name).raw_data, "<f4").copy()
        numbers[place] = value
        tensor(model, name).raw_data = numbers.tobytes()

    return forge


def with_metadata(change):
    def forge(model):
        metadata = json.loads(model.metadata_props[0].value)
        change(metadata)
        model.metadata_props[0].value = json.dumps(metadata)

    return forge


def with_shape(**changes):
    return with_metadata(lambda metadata: metadata["sparse"].update(changes))


FORGERIES = {
    "other features": (with_shape(features="0" * 16), "reads the features 0000"),
    "other width": (with_shape(width=64), "not those of a sparse network of width 64"),
    "odd width": (with_shape(width=33), "faulty metadata"),
    "deeper": (with_shape(depth=2), "not those of a sparse network"),
    "shallower": (with_shape(depth=0), "its graph is not"),
    "far too deep": (with_shape(depth=10**9), "faulty metadata"),
    "no shape": (with_metadata(lambda data: data.pop("sparse")), "faulty metadata"),
    "history": (with_metadata(lambda data: data.update(history=4)), "faulty metadata"),
    "other game": (with_metadata(lambda data: data.update(env="zoomout-v0")), "plays zoomout"),
    "newer": (with_metadata(lambda data: data.update(version=99)), "99"),
    "no metadata": (lambda model: model.ClearField("metadata_props"), "without cardenvs metadata"),
    "nan": (with_weight(40, np.nan), "NaN or infinite"),
    "infinite": (with_weight(0, np.inf, "head.bias"), "NaN or infinite"),
    "huge": (with_weight(40, 1e30), "could overflow"),
    "one weight": (with_weight(40, 0.5), "checksum"),
    "row 0": (with_weight(3, 0.5), "feature 0"),
    "few weights": (lambda model: setattr(tensor(model), "raw_data", b"123"), "damaged"),
    "dimensions": (lambda model: tensor(model).dims.reverse(), "its graph is not"),
    "other file": (lambda model: tensor(model).external_data.add(key="location"), "another file"),
    "second copy": (lambda model: model.graph.initializer.append(tensor(model)), "graph is not"),
    "operator": (lambda model: setattr(model.graph.node[-2], "op_type", "Add"), "graph is not"),
    "function": (lambda model: model.functions.add(name="Relu"), "its graph is not"),
    "producer": (lambda model: model.ClearField("producer_name"), "its graph is not"),
}


@pytest.mark.parametrize(("forge", "message"), FORGERIES.values(), ids=FORGERIES)
def test_a_forged_file_is_refused(content, forge, message):
    forge(model := onnx.load_from_string(content))
    with pytest.raises(CardEnvsError, match=message):
        opened(model.SerializeToString())


def test_a_file_that_is_cut_or_has_a_flipped_bit_is_refused(content):
    rng, first_weight = np.random.default_rng(0), content.index(b"\0" * 128)
    for place in rng.integers(len(content), size=20):
        with pytest.raises(CardEnvsError):
            opened(content[:place])
    for place in rng.integers([first_weight, content.index(b'{"format"')], size=(50, 2)).flat:
        damaged = bytearray(content)
        damaged[place] ^= 1 << rng.integers(8)
        with pytest.raises(CardEnvsError):
            opened(bytes(damaged))


def test_weights_that_could_not_be_read_back_are_not_written():
    weights = random_weights(GAME.name)
    weights.rows[-1] = np.nan
    with pytest.raises(CardEnvsError, match="NaN"):
        file_of(weights)
