import copy
import pickle
import warnings

import gymnasium
import numpy as np
import onnx
import pytest
import torch

import cardenvs
from cardenvs import CardEnvsError
from cardenvs.bots.files import bot as exported


def test_sampling_follows_the_probabilities_and_the_mask(bot_file, positions):
    bot = cardenvs.load_bot(bot_file(), "zoomout", seed=0)
    rows, masks = positions()
    chances = bot.probabilities(rows, masks)
    assert not chances[masks == 0].any()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    row = masks.sum(axis=1).argmax()
    np.testing.assert_allclose(bot.probabilities(rows[row], masks[row]), chances[row], atol=1e-6)
    actions = bot.act(rows[[row] * 5000], masks[[row] * 5000])
    assert masks[row, actions].all()
    seen = np.bincount(actions, minlength=masks.shape[1]) / 5000
    np.testing.assert_allclose(seen, chances[row], atol=0.03)


@pytest.mark.parametrize(("in_file", "asked"), [(True, None), (False, True)])
def test_a_deterministic_bot_takes_its_best_move(bot_file, positions, in_file, asked):
    bot = cardenvs.load_bot(bot_file(deterministic=in_file), "zoomout", deterministic=asked)
    rows, masks = positions()
    best = bot.probabilities(rows, masks).argmax(axis=1)
    assert (bot.act(rows, masks) == best).all()
    assert type(bot.act(rows[0], masks[0])) is int
    assert bot.act(rows[:0], masks[:0]).shape == (0,)


def test_copies_and_reseeded_bots_repeat_the_moves(bot_file, positions):
    path = bot_file()
    bot = cardenvs.load_bot(path, "zoomout", seed=3)
    path.unlink()
    twins = copy.deepcopy(bot), pickle.loads(pickle.dumps(bot))
    rows, masks = positions()
    moves = bot.act(rows, masks)
    assert (bot.act(rows, masks) != moves).any()
    bot.reseed(3)
    for twin in (*twins, bot):
        assert (twin.act(rows, masks) == moves).all()


def test_an_env_with_an_exported_opponent_can_be_pickled(bot_file):
    env = gymnasium.make("cardenvs/ZoomOut-v0", opponents=bot_file()).unwrapped
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    twin = pickle.loads(pickle.dumps(env))
    assert (twin.step(action)[0] == env.step(action)[0]).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": "animal_rummy"}, "plays animal_rummy-v0, not zoomout-v0"),
        ({"env": "zoomout-v7"}, "plays zoomout-v7, not zoomout-v0"),
        ({"env": "\x1b[2J[red]"}, r"plays \x1b[2J[red], not"),
        ({"layout": "abc"}, "layout abc, and zoomout-v0 has layout "),
        ({"version": 4, "novelty": 1}, "version 4 of the bot format"),
        ({"deterministic": "yes"}, "faulty metadata: 'deterministic'"),
        ({"trained_under": []}, "faulty metadata: 'trained_under'"),
        ({"trained_under": [{"players": 9}]}, "faulty metadata: zoomout options: 'players'"),
        ({"trained_under": [{"rules": "my.toml"}]}, "not a name or a path"),
        ({"provenance": {"notes": "x" * 1_000_000}}, "more than 1,000,000 bytes of metadata"),
        ({"metadata": {"cardenvs": "{"}}, "faulty metadata"),
        ({"metadata": {}}, "ONNX without cardenvs metadata"),
        ({"batch": 1}, "does not take int8 observation [batch, "),
        ({"scale": np.nan}, "gave NaN or infinite logits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfit_file_gets_one_line(bot_file, command, changes, message):
    result = command("arena", "zoomout", bot_file(**changes), "random", "--games", 2)
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "not ONNX, or it is damaged"),
        (lambda path: path.write_text("hello, world"), "not ONNX, or it is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9999]), "cut short"),
        (lambda path: torch.save({}, path), "looks like a checkpoint"),
        (lambda path: path.write_bytes(pickle.dumps({})), "looks like a checkpoint"),
    ],
)
def test_a_file_of_another_kind_gets_one_line(bot_file, command, capfd, spoil, message):
    spoil(path := bot_file())
    result = command("arena", "zoomout", path, "random")
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert capfd.readouterr().err == ""


def test_an_oversized_file_is_refused(bot_file, monkeypatch):
    monkeypatch.setattr(exported, "MAX_FILE_BYTES", 1000)
    with pytest.raises(CardEnvsError, match="1,000 bytes"):
        cardenvs.load_bot(bot_file(), "zoomout")


@pytest.mark.parametrize("location", ["weights.bin", "{folder}/weights.bin", "{up}/weights.bin"])
def test_weights_in_another_file_are_never_read(bot_file, tmp_path, monkeypatch, location):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(path := bot_file())
    onnx.save(model, path, save_as_external_data=True, location="weights.bin")
    entry = next(e for e in model.graph.initializer[0].external_data if e.key == "location")
    entry.value = location.format(folder=tmp_path, up="../" * 30 + str(tmp_path).lstrip("/"))
    path.write_bytes(model.SerializeToString())
    with pytest.raises(CardEnvsError, match="keeps weights in another file"):
        cardenvs.load_bot(path, "zoomout")


def test_another_deck_is_refused(bot_file):
    with pytest.raises(CardEnvsError, match=r"another deck.*deck=\[8, 6\], not \[12, 4\]"):
        cardenvs.load_bot(bot_file("animal_rummy"), "animal_rummy", deck=(12, 4))


def test_only_options_that_it_never_trained_under_give_a_warning(bot_file):
    path = bot_file(trained_under=[{"players": 2}, {"players": 4, "rounds": 1}])
    with warnings.catch_warnings(action="error"):
        cardenvs.load_bot(path, "zoomout", players=4, shaping=0.1)
    with pytest.warns(UserWarning, match="players=2 or 4, not 3"):
        cardenvs.load_bot(path, "zoomout", players=3)
