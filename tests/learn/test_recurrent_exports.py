"""Files with memory, history or a value head play as their models do."""

import json
import pickle

import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

import cardenvs
from cardenvs.bots.calling import NO_MEMORY_YET, answer
from cardenvs.core.history import FIELDS
from cardenvs.games import find_game

GAME = find_game("animal_rummy")
INPUTS, ACTIONS, WIDTH, EVENTS = GAME.observation.size, GAME.actions.size, 8, 12
slow = pytest.mark.slow


class Gru(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(INPUTS, WIDTH)
        self.logits, self.value = nn.Linear(WIDTH, ACTIONS), nn.Linear(WIDTH, 1)

    def forward(self, observation, action_mask, memory):
        memory = self.cell(observation, memory)
        return self.logits(memory), memory, self.value(memory)


class GruLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.gru, self.logits = nn.GRU(INPUTS, WIDTH), nn.Linear(WIDTH, ACTIONS)

    def forward(self, observation, action_mask, memory):
        _, memory = self.gru(observation[None], memory[None])
        return self.logits(memory[0]), memory[0]


class Lstm(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(INPUTS, WIDTH, num_layers=2, batch_first=True)
        self.logits = nn.Linear(WIDTH, ACTIONS)

    def forward(self, observation, action_mask, memory):
        states = tuple(state.transpose(0, 1).contiguous() for state in memory)
        outputs, states = self.lstm(observation[:, None], states)
        return self.logits(outputs[:, 0]), tuple(state.transpose(0, 1) for state in states)


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.entries = nn.Embedding(256 * len(FIELDS), WIDTH)
        self.places = nn.Parameter(torch.randn(EVENTS, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 16, batch_first=True)
        self.encoder, self.logits = nn.TransformerEncoder(layer, 1), nn.Linear(WIDTH, ACTIONS)

    def forward(self, observation, action_mask, history):
        events = self.entries(history + 256 * torch.arange(len(FIELDS))).sum(2) + self.places
        return self.logits(self.encoder(events)[:, -1])


class AsBot:
    """The model itself, called one row at a time."""

    def __init__(self, model, memory=None, history=0):
        self.model, self.history = model.eval(), history
        if memory is not None:
            single = isinstance(memory, torch.Tensor)
            self.initial_memory = lambda: memory[None] if single else [m[None] for m in memory]

    @torch.no_grad()
    def act(self, observation, action_mask, *memory, history=None):
        more = memory or [torch.tensor(history[None]).long()]
        result = self.model(torch.tensor(observation[None]).float(), None, *more)
        action = np.where(action_mask, (result[0] if memory else result)[0], -np.inf).argmax()
        return (action, result[1]) if memory else action


def moves_of(bot, seed):
    match, memories = cardenvs.match(GAME.id, seed=seed), [NO_MEMORY_YET] * 2
    while not match.over:
        seat = match.seat
        action, memories[seat] = answer(bot, match, memories[seat])
        match.step(action)
    return match.actions


def metadata_in(path):
    return json.loads(onnx.load(path).metadata_props[0].value)


@pytest.mark.parametrize(
    ("model", "needs"),
    [
        (Gru, {"memory": torch.full([WIDTH], 0.5)}),
        pytest.param(GruLayer, {"memory": torch.zeros(WIDTH)}, marks=slow),
        pytest.param(Lstm, {"memory": (torch.zeros(2, WIDTH), torch.ones(2, WIDTH))}, marks=slow),
        pytest.param(Transformer, {"history": EVENTS}, marks=slow),
    ],
)
def test_the_file_makes_the_models_moves_over_whole_games(model, needs, tmp_path):
    torch.manual_seed(0)
    cardenvs.export(network := model(), tmp_path / "bot.onnx", GAME.id, **needs)
    assert metadata_in(tmp_path / "bot.onnx")["version"] == 2
    bot = pickle.loads(pickle.dumps(cardenvs.load_bot(tmp_path / "bot.onnx", GAME.id)))
    for seed in range(2):
        assert moves_of(bot, seed) == moves_of(AsBot(network, **needs), seed)
    ours, theirs = (
        cardenvs.compare(GAME.id, [each, "random"], games=4, seed=0)
        for each in (bot, AsBot(network, **needs))
    )
    assert ours.lengths == theirs.lengths
    searcher = cardenvs.load_bot(f"master@2+{tmp_path / 'bot.onnx'}", GAME.id, seed=0)
    action, _ = answer(searcher, match := cardenvs.match(GAME.id, seed=0))
    assert action in match.legal_actions()
    with pytest.raises(cardenvs.CardEnvsError, match=f"takes a {next(iter(needs))} of shape"):
        bot.act(*cardenvs.match(GAME.id, first_player=0).observe(0))


@slow
@pytest.mark.filterwarnings("ignore:.*forfeit")
def test_recurrent_ppo_plays_as_sb3_does(tmp_path, command):
    venv = VecNormalize(cardenvs.sb3_vec_env(GAME.id, 4, seed=0))
    sizes = {"lstm_hidden_size": WIDTH, "n_lstm_layers": 2, "net_arch": [8]}
    model = RecurrentPPO("MlpLstmPolicy", venv, n_steps=16, batch_size=64, policy_kwargs=sizes)
    model.learn(64).save(tmp_path / "model.zip")
    venv.save(tmp_path / "normalizer.pkl")
    files = "--normalizer", tmp_path / "normalizer.pkl", "--out", tmp_path / "bot.onnx"
    assert command("export", tmp_path / "model.zip", "--game", GAME.id, *files).exit_code == 0

    bot, match = cardenvs.load_bot(tmp_path / "bot.onnx", GAME.id), cardenvs.match(GAME.id, seed=0)
    memories, states = [bot.initial_memory()] * 2, [None, None]
    while not match.over:
        seat, (observation, mask) = match.seat, match.observe(match.seat)
        anything = np.ones_like(mask)  # SB3's own `predict` knows no mask
        action, memories[seat] = bot.act(observation, anything, memories[seat])
        seen = venv.normalize_obs(observation.astype("f4"))
        expected, states[seat] = model.predict(seen, states[seat], deterministic=True)
        assert action == expected
        np.testing.assert_allclose(memories[seat], np.ravel(states[seat]), atol=1e-4)
        match.step(match.legal_actions()[-1])


@slow
def test_an_sb3_model_brings_its_history(tmp_path):
    model = MaskablePPO(
        "MultiInputPolicy", cardenvs.sb3_vec_env(GAME.id, 2, history=EVENTS), seed=0
    )
    cardenvs.export(model, tmp_path / "bot.onnx", GAME.id)
    bot = cardenvs.load_bot(tmp_path / "bot.onnx", GAME.id)
    games = cardenvs.batch(GAME.id, 50, seed=0, history=bot.history)
    games.reset()
    observation, mask, *_ = games.step(games.random_actions())
    seen = {"observation": observation, "history": games.history()}
    expected, _ = model.predict(seen, action_masks=mask, deterministic=True)
    assert (bot.act(observation, mask, history=games.history()) == expected).all()


class Hopeful(nn.Module):
    """It always expects a reward of 0.25 more."""

    def forward(self, observation):
        return observation[:, :ACTIONS], observation[:, 0] * 0 + 0.25


def test_a_value_becomes_a_win_share_less_what_shaping_has_paid(tmp_path):
    options = {"players": 3, "shaping": 0.125}
    cardenvs.export(Hopeful(), tmp_path / "bot.onnx", GAME.id, **options)
    assert metadata_in(tmp_path / "bot.onnx").keys().isdisjoint({"memory", "history"})
    assert metadata_in(tmp_path / "bot.onnx")["version"] == 1
    bot = cardenvs.load_bot(tmp_path / "bot.onnx", GAME.id, players=3)
    greedy = cardenvs.load_bot("greedy", GAME.id, seed=0)
    match, paid, shares = cardenvs.match(GAME.id, seed=0, **options), np.zeros(3), set()
    while not match.over:
        paid += match.collect_rewards()
        shares.add(share := bot.value(*(view := match.observe(match.seat))))
        assert share == pytest.approx((1 + 2 * (paid[match.seat] + 0.25)) / 3)
        match.step(greedy.act(*view))
    assert len(shares) > 2
    with pytest.raises(cardenvs.CardEnvsError, match="this bot's options"):
        bot.value(*cardenvs.match(GAME.id, first_player=0).observe(0))
    with pytest.raises(cardenvs.CardEnvsError, match="no value head"):
        cardenvs.load_bot("champion-v0", GAME.id).value(*view)


class Forgetful(Gru):
    def forward(self, observation, action_mask, memory):
        return super().forward(observation, action_mask, memory)[0]


@pytest.mark.parametrize(
    ("model", "needs", "message"),
    [
        (Gru, {}, "missing 1 required positional argument: 'memory'"),
        (Gru, {"memory": 8}, "a finite tensor"),
        (Gru, {"memory": torch.zeros(10**5)}, "from 1 to 16,384"),
        (Forgetful, {"memory": torch.zeros(WIDTH)}, r"return memory of \[8, 8\], not NoneType"),
        (Transformer, {"history": -1}, "history must be a whole number"),
    ],
)
def test_a_wrong_call_is_named(model, needs, message, tmp_path):
    with pytest.raises(cardenvs.CardEnvsError, match=message):
        cardenvs.export(model(), tmp_path / "bot.onnx", GAME.id, **needs)
    assert not list(tmp_path.iterdir())
