"""The torch twin: against the kernels, in other people's training, and exported."""

import copy
import pickle

import numpy as np
import pytest

import cardenvs
from cardenvs import CardEnvsError
from cardenvs.games import find_game
from cardenvs.learn.networks.config import NetworkConfig
from tests.network.passes import both_passes, random_slopes
from tests.network.samples import positions, random_weights

torch = pytest.importorskip("torch")

from cardenvs.learn.networks.sparse import SparseNetwork  # noqa: E402

GAME = "animal_rummy"
SHAPES = [(GAME, width, depth) for width in (32, 64) for depth in (0, 1, 2)] + [("zoomout", 32, 1)]


@pytest.fixture
def twin():
    return SparseNetwork(random_weights(GAME, 64, 2))


@pytest.mark.parametrize(("name", "width", "depth"), SHAPES)
def test_the_kernels_give_autograds_outputs_and_gradients(name, width, depth):
    weights, (rows, masks) = random_weights(name, width, depth), positions(name)
    outputs, gradient = both_passes(weights, rows, masks)
    twin, slopes = SparseNetwork(weights).double(), torch.tensor(random_slopes(masks))
    logits, values = twin.logits_and_value(torch.tensor(rows))
    legal = torch.tensor(masks).bool()
    listed = torch.arange(slopes.shape[1]) < legal.sum(dim=1, keepdim=True)
    (logits[legal] @ slopes[listed] + values @ slopes[:, -1]).backward()

    np.testing.assert_allclose(outputs[listed], logits[legal].detach(), atol=1e-4)
    np.testing.assert_allclose(outputs[:, -1], values.detach(), atol=1e-4)
    found = weights.named(gradient)
    assert list(found) == list(dict(twin.named_parameters()))
    for part, parameter in twin.named_parameters():
        largest = float(parameter.grad.abs().max())
        assert largest > 0.01
        np.testing.assert_allclose(found[part], parameter.grad, atol=1e-5 * largest, err_msg=part)


def test_leaving_out_illegal_actions_changes_no_legal_logit(twin):
    rows, masks = map(torch.tensor, positions(GAME))
    logits, values = twin.evaluate(twin.legal_features(rows, masks.bool()))
    everything = twin.logits_and_value(rows.float())
    torch.testing.assert_close(logits[masks == 1], everything[0][masks == 1])
    torch.testing.assert_close(values, everything[1])
    assert twin(rows[:0]).shape == (0, masks.shape[1])


def test_torchs_seed_decides_a_new_twin():
    def drawn(seed):
        torch.manual_seed(seed)
        return cardenvs.network(GAME, kind="sparse").engine_weights()

    assert (drawn(0).width, drawn(0).depth) == (32, 1)
    assert np.array_equal(drawn(0).rows, drawn(0).rows)
    assert not np.array_equal(drawn(0).rows, drawn(1).rows)
    assert not isinstance(cardenvs.network(GAME), SparseNetwork)


def test_copies_compiled_forms_and_mixed_precision_agree(twin):
    rows = torch.tensor(positions(GAME)[0]).float()
    for other in copy.deepcopy(twin), pickle.loads(pickle.dumps(twin)):
        assert torch.equal(other(rows), twin(rows))
    torch.testing.assert_close(torch.compile(twin, backend="eager")(rows), twin(rows))
    with torch.autocast("cpu"):
        rough = twin(rows)
    torch.testing.assert_close(rough.float(), twin(rows), atol=0.2, rtol=0.1)


@pytest.mark.parametrize(
    "spoil", [lambda x: x / 2, lambda x: -x, lambda x: x[:, 1:], lambda x: x[0]]
)
def test_what_is_no_batch_of_observations_is_refused(twin, spoil):
    with pytest.raises(CardEnvsError, match="neither scaled nor normalized"):
        twin(spoil(torch.tensor(positions(GAME)[0])))


@pytest.mark.filterwarnings("ignore")
def test_a_trace_that_would_keep_its_examples_features_is_refused(twin):
    with pytest.raises(CardEnvsError, match="cannot be traced"):
        torch.jit.trace(twin, torch.tensor(positions(GAME)[0]))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"kind": "sparse", "width": 48}, "multiple of 32.*--set network=groups"),
        ({"kind": "sparse", "width": 512}, "up to 256"),
        ({"kind": "sparse", "depth": 5}, "depth"),
        ({"depth": 1}, "only the sparse network has a depth"),
    ],
)
def test_a_shape_that_the_network_lacks_is_refused(keywords, message):
    with pytest.raises(CardEnvsError, match=message):
        cardenvs.network(GAME, **keywords)


def test_only_a_sparse_networks_config_stores_a_depth():
    game = find_game(GAME)
    stored = [
        NetworkConfig(seats=2, kind=kind).explicit(game, game.options()).model_dump()
        for kind in ("groups", "sparse")
    ]
    assert "depth" not in stored[0] and stored[1]["depth"] == 1


@pytest.mark.parametrize("wrap", ["bare", "compiled", "parallel"])
def test_an_export_plays_in_the_engine_and_trains_again(twin, wrap, tmp_path):
    model = {
        "bare": twin,
        "compiled": torch.compile(twin, backend="eager"),
        "parallel": torch.nn.DataParallel(twin),
    }[wrap]
    twin.embeddings.weight.detach()[0] = 1  # as a user's own initialization may leave it
    cardenvs.export(model, path := tmp_path / "bot.onnx", GAME)
    bot, (rows, masks) = cardenvs.load_bot(path, GAME), positions(GAME)
    assert bot.metadata.version == 3
    logits, values = twin.logits_and_value(torch.tensor(rows))
    assert np.array_equal(
        bot.act(rows, masks), logits.masked_fill(torch.tensor(masks == 0), -9e9).argmax(1)
    )
    np.testing.assert_allclose(bot.weights.evaluate(rows, masks)[1], values.detach(), atol=1e-4)
    again = cardenvs.network(GAME, weights=path)
    assert torch.equal(again(torch.tensor(rows)), logits)
    with pytest.raises(CardEnvsError, match="width 64 and depth 2, which cannot be changed"):
        cardenvs.network(GAME, weights=path, depth=1)


def test_what_a_sparse_file_cannot_hold_is_refused_with_the_reason(twin, tmp_path):
    class Sharper(SparseNetwork):
        def forward(self, observation):
            return 2 * super().forward(observation)

    path, hooked = tmp_path / "bot.onnx", copy.deepcopy(twin)
    hooked.register_forward_hook(lambda module, inputs, logits: 2 * logits)
    for model, keywords, message in [
        (torch.nn.Sequential(twin, torch.nn.Tanh()), {}, "Sequential adds.*its part 0 alone"),
        (Sharper(twin.engine_weights()), {}, "Sharper adds to a sparse network"),
        (hooked, {}, "probabilities differ"),
        (twin, {"history": 4}, "reads no history"),
        (cardenvs.network("zoomout", kind="sparse"), {}, "plays zoomout-v"),
    ]:
        with pytest.raises(CardEnvsError, match=message):
            cardenvs.export(model, path, GAME, **keywords)
    assert not path.exists()


def test_a_card_policy_learns_saves_and_exports_with_it(tmp_path):
    ppo = pytest.importorskip("sb3_contrib").MaskablePPO
    from cardenvs.learn.libraries.sb3_policy import CardPolicy

    env, keywords = cardenvs.sb3_vec_env(GAME, 8, seed=0), {"kind": "sparse", "depth": 0}
    model = ppo(CardPolicy, env, n_steps=8, n_epochs=1, seed=0, policy_kwargs=keywords)
    before = model.policy.network.engine_weights().rows
    after = model.learn(64).policy.network.engine_weights().rows
    assert not np.array_equal(before, after)
    model.save(tmp_path / "model.zip")
    for each in model, ppo.load(tmp_path / "model.zip"):
        cardenvs.export(each, tmp_path / "bot.onnx", GAME)
        assert np.array_equal(cardenvs.load_bot(tmp_path / "bot.onnx", GAME).weights.rows, after)
