"""Settings from keywords, flags and files; warm starts; pools; and the callback."""

import signal
import tomllib

import gymnasium
import numpy as np
import pytest
import torch

import cardenvs
from cardenvs.bots.pool import as_pool
from cardenvs.learn.config import KEYWORDS, LEARNERS, TrainConfig, settings_of
from cardenvs.learn.learners import torch_learner
from cardenvs.learn.runs import run
from cardenvs.learn.runs.checkpoints import load_checkpoint

GAME = "animal_rummy"
SIZES = {"num_envs": 32, "rollout_steps": 16, "minibatch_size": 128}
TINY = SIZES | {"steps": 512, "seed": 3, "eval_opponents": []}
TWO_DECKS = {"network": "plain", "variants": [{}, {"deck": (12, 4)}]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    chosen = {
        "network": "groups",
        "width": 8,
        "learning_rate": 0.02,
        "opponents": {"self": 3, "greedy": 1},
    }
    cardenvs.train(GAME, folder / "bot.onnx", players=3, **TINY, **chosen)
    return folder


@pytest.fixture
def checkpoint_of(tmp_path, monkeypatch):
    """Trains without a torch network's export, which is the slow part."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch_learner, "export_model", lambda *_, **__: None)

    def train(game=GAME, **keywords):
        cardenvs.train(game, "bot.onnx", **{"eval_opponents": []} | keywords)
        return load_checkpoint(max(tmp_path.glob("runs/*/checkpoint.pt")))

    return train


def test_the_bot_names_its_settings(trained):
    provenance = cardenvs.load_bot(trained / "bot.onnx", GAME, players=3).metadata.provenance
    assert provenance["network"]["width"] == 8
    assert provenance["settings"].items() >= {"num_envs": 32, "opponent_share": 1}.items()
    assert provenance["settings"]["learning_rate"] == [0.02, 0.02]
    assert provenance["settings"]["opponents"] == [["self", 3], ["greedy", 1]]


def test_a_runs_config_repeats_it(trained, checkpoint_of):
    first = load_checkpoint(trained / "runs/bot-1/checkpoint.pt")
    again = checkpoint_of(config=trained / "runs/bot-1/config.toml")
    assert again.provenance()["settings"] == first.provenance()["settings"]
    torch.testing.assert_close(again.state["network"], first.state["network"], rtol=0, atol=0)


def test_a_run_resumes_with_its_own_config_but_from_no_other_parent(checkpoint_of):
    checkpoint_of(**TINY, rating_seconds=99)
    later = checkpoint_of(resume=True, config="runs/bot-1/config.toml", steps=1024)
    assert (later.steps, later.config["rating_seconds"]) == (1024, 99)
    with pytest.raises(cardenvs.CardEnvsError, match="did not start from 'champion'"):
        checkpoint_of(resume=True, init="champion", steps=2048)


def test_an_opponent_that_was_an_object_must_be_given_again(checkpoint_of):
    weakened = cardenvs.load_bot("champion", GAME, deterministic=False)
    checkpoint_of(**TINY, opponents=weakened)
    with pytest.raises(cardenvs.CardEnvsError, match="no bot '<champion>'"):
        checkpoint_of(resume=True, steps=1024)
    assert checkpoint_of(resume=True, steps=1024, opponents=weakened).steps == 1024


def test_ctrl_c_in_the_last_rating_is_not_lost(checkpoint_of):
    with pytest.raises(KeyboardInterrupt):
        checkpoint_of(**TINY, callback=lambda rating: signal.raise_signal(signal.SIGINT))


def test_a_python_file_with_memory_is_an_opponent_in_training_and_in_the_terminal(
    checkpoint_of, tmp_path, command
):
    (tmp_path / "agent.py").write_text(
        "def act(observation, action_mask, memory):\n"
        "    return action_mask.argmax(), memory + 1\n"
        "act.initial_memory = int\n"
    )
    assert checkpoint_of(**TINY, opponents="agent.py:2").config["opponents"] == {"agent.py": 2}
    assert (
        "Game over."
        in command(
            "play", GAME, "--watch", "--against", "agent.py", "--against", "greedy", "--seed", 0
        ).stdout
    )


def test_a_poor_warm_start_is_warned_of(trained, checkpoint_of):
    with pytest.warns(UserWarning) as caught:
        checkpoint_of(init=trained / "bot.onnx", players=4, learning_rate=0.01, **TINY)
    said = " ".join(str(each.message) for each in caught)
    assert "reads 3 seats" in said and "can undo" in said


def test_a_variant_may_hold_a_tuple_and_the_combined_network_plays_several_decks(checkpoint_of):
    made = checkpoint_of(network="combined", width=4, variants=[{"deck": (12, 4)}, {}], **TINY)
    assert checkpoint_of(config="runs/bot-1/config.toml").config == made.config | {"workers": 1}


def test_a_config_holds_the_strips_of_a_rule_file(checkpoint_of):
    first = checkpoint_of("zoomout", rules="advanced", variants=[{"rules": None}, {}], **TINY)
    assert (
        checkpoint_of("zoomout", config="runs/bot-1/config.toml").options["rules"]
        == first.options["rules"]
    )


def test_flags_override_a_config_as_people_save_it(tmp_path, command, checkpoint_of):
    text = "minutes = 9\r\n\r\nNum-Envs = 16\r\nclip_range = 0.1\r\neval_opponents = []\r\n"
    (tmp_path / "my.toml").write_bytes(text.encode("utf-8-sig"))
    flags = "--config", "my.toml", "--steps", 1, "--set", "Clip-Range = 0.3", "--out", "bot.onnx"
    assert command("train", GAME, *flags, "--opponents", "Self:2, easy").exit_code == 0
    saved = tomllib.loads((tmp_path / "runs/bot-1/config.toml").read_text())
    assert saved.items() >= {"steps": 1, "num_envs": 16, "clip_range": 0.3}.items()
    assert saved["opponents"] == {"self": 2, "easy": 1}


@pytest.mark.parametrize("learner", LEARNERS)
def test_resuming_keeps_the_learner_the_options_and_the_settings(checkpoint_of, learner):
    first = checkpoint_of(learner=learner, players=3, shaping=0, gae_lambda=0.9, width=64, **TINY)
    later = checkpoint_of(resume=True, steps=1024)
    assert later.steps == 1024
    assert (later.options, later.network) == (first.options, first.network)
    assert later.config == first.config | {"steps": 1024}
    with pytest.raises(cardenvs.CardEnvsError, match=r"gae_lambda=0\.9, not 0\.5"):
        checkpoint_of(resume=True, steps=2048, gae_lambda=0.5)


@pytest.mark.parametrize("source", ["bot.onnx", "runs/bot-1/checkpoint.pt"])
def test_init_takes_every_weight_and_names_the_parent(trained, checkpoint_of, source):
    parent = load_checkpoint(trained / "runs/bot-1/checkpoint.pt")
    child = checkpoint_of(init=trained / source, players=3, learning_rate=0, **TINY)
    torch.testing.assert_close(child.state["network"], parent.state["network"], rtol=0, atol=0)
    assert child.provenance()["parent"]["steps"] == 512
    assert str(trained) not in str(child.provenance())


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_sparse_parent_gives_each_learner_its_weights_and_its_depth(checkpoint_of, learner):
    parent = checkpoint_of(depth=2, **TINY)
    start = {"init": "runs/bot-1/checkpoint.pt", "learner": learner, "learning_rate": 0}
    child = checkpoint_of(**start, **TINY)
    assert child.network == parent.network
    np.testing.assert_equal(child.state["network"], parent.state["network"])
    with pytest.raises(cardenvs.CardEnvsError, match="depth 2, which cannot be changed"):
        checkpoint_of(depth=1, **start, **TINY)


def test_a_sparse_run_moves_from_the_kernels_to_autograd_and_back(checkpoint_of, monkeypatch):
    saved = [checkpoint_of(**TINY, learning_rate=0)]
    with monkeypatch.context() as as_on_a_gpu:
        as_on_a_gpu.setattr(TrainConfig, "uses_kernels", False)
        saved.append(checkpoint_of(resume=True, steps=1024))
    saved.append(checkpoint_of(resume=True, steps=1536))
    assert [each.state["optimizer"]["state"][0]["step"] for each in saved] == [4, 8, 12]
    assert ["param_groups" in each.state["optimizer"] for each in saved] == [False, True, False]
    np.testing.assert_equal(saved[2].state["network"], saved[0].state["network"])


@pytest.mark.parametrize(("name", "rate"), [("champion-v1", 3e-4), ("champion", 5e-4)])
def test_the_champion_is_a_start_at_a_gentle_rate(name, rate, checkpoint_of, positions):
    child = checkpoint_of(init=name, **TINY)
    assert child.parent["name"].startswith("champion-v")
    assert child.config["learning_rate"] == [rate, 0]
    rows, masks = positions(GAME)
    logits = cardenvs.network(GAME, weights=name)(torch.tensor(rows)).detach()
    best = np.where(masks, logits, -np.inf).argmax(1)
    assert (best == cardenvs.load_bot(name, GAME).act(rows, masks)).all()


def test_the_callback_gets_each_rating_and_can_stop_the_run(checkpoint_of, monkeypatch):
    monkeypatch.setattr(run, "_RATING_GAMES", 2)
    ratings = []
    keywords = TINY | {
        "steps": 10**9,
        "workers": 1,
        "eval_opponents": "random",
        "rating_seconds": 1e-9,
    }
    saved = checkpoint_of(**keywords, callback=lambda rating: bool(ratings.append(rating)))
    (rating,) = ratings
    assert (rating.steps, list(rating.win_shares)) == (saved.steps, ["random"])
    logged = "policy_loss value_loss entropy approx_kl clip_fraction explained_variance"
    assert {f"train/{name}" for name in [*logged.split(), "learning_rate"]} <= set(rating.metrics)
    assert np.isfinite(list(rating.metrics.values())).all()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"lerning_rate": 1}, "the nearest is learning_rate"),
        ({"past_share": 0.1}, "of the learner maskable-ppo"),
        ({"learning_rate": "fast"}, "learning_rate"),
        ({"learning_rate": (1, 2, 3)}, "at most 2"),
        ({"clip_range": float("nan")}, "clip_range': .*finite"),
        ({"num_envs": 3, "players": "2-6"}, "num_envs must be 5 or more"),
        ({"variants": [{"players": 3}], "learner": "maskable-ppo"}, "one set of options"),
        ({"variants": [{"deck": [12, 4]}], "network": "groups"}, "wired for one deck"),
        ({"variants": [{"player": 3}]}, "has no option 'player'"),
        ({"belief_coef": 1, "network": "plain"}, "needs the groups or combined network"),
        ({"teacher": "greedy"}, "needs an imitation_fraction"),
        ({"callback": 5}, "callback must be a function"),
        ({"learner": "maskable-ppo", "num_envs": 3, "minibatch_size": 23}, "minibatch of one"),
        ({"learner": "dqn"}, "no learner 'dqn'"),
        ({"players": "6-2"}, "as in 2-6"),
        ({"players": "2-7"}, "seats 2 to 6, not 7"),
        ({"players": "2-3", "variants": [{}]}, "not both"),
        ({"init": "champion-v0", "deck": (12, 4)}, "for another deck"),
        ({"teacher": "champion-v0", "imitation_fraction": 1, **TWO_DECKS}, "for another deck"),
        ({"width": 0}, "width"),
        ({"network": "conv"}, "'groups', 'hand', 'combined' or 'plain'"),
        ({"opponents": "expert:-1"}, "none negative"),
        ({"opponents": {"expert": "many"}}, "weights are numbers"),
        ({"opponents": "expret"}, "no bot 'expret'"),
        ({"opponents": "self", "learner": "maskable-ppo"}, "cannot include self"),
        ({"workers": 2, "learner": "maskable-ppo"}, "has one worker"),
        (
            {"workers": 2, "opponents": lambda *_: 0, "network": "groups"},
            "another process can import",
        ),
        ({"init": "expert"}, "as the teacher"),
        ({"init": "champion-v1", "width": 5}, "width 32, which cannot be changed"),
        ({"config": "absent.toml"}, "cannot read the config file absent.toml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_setting_is_named_before_anything_is_written(
    checkpoint_of, tmp_path, keywords, message
):
    with pytest.raises(cardenvs.CardEnvsError, match=message):
        checkpoint_of(steps=1, **keywords)
    assert not list(tmp_path.iterdir())


def test_help_lists_every_setting(command):
    text = command("train", "--help").stdout
    names = {"network", "width", "depth"}.union(*map(settings_of, LEARNERS))
    assert all(f"\n  {name}" in text for name in names)


@pytest.mark.parametrize("learner", LEARNERS)
def test_saying_a_default_changes_nothing(learner):
    defaults = {name: TrainConfig.model_fields[name].default for name in KEYWORDS}
    defaults |= {"players": 2, "deck": (8, 6), "learner": learner, "seed": 0}
    silent = TrainConfig.of(GAME, learner=learner, seed=0).completed(workers=2)
    assert TrainConfig.of(GAME, **defaults).completed(workers=2) == silent
    assert [options.players for options in silent.option_sets] == [2]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"opponent_share": 0, "shaping": 0.15, "num_envs": 2048, "learned_share": 0.5}),
        ({"opponents": "expert"}, {"opponent_share": 1}),
        ({"opponent_share": 0.5}, {"opponents": "expert"}),
        ({"shaping": 0}, {"shaping": 0}),
        ({"init": "champion"}, {"learning_rate": (3e-4, 0), "entropy_coef": (0.003, 0.003)}),
        ({"num_envs": 64}, {"minibatch_size": 1024, "learned_share": 1}),
        ({"minibatch_size": 64}, {"num_envs": 2048, "learned_share": 1}),
        ({"players": "3-4"}, {"variants": ({"players": 3}, {"players": 4}), "seats": 4}),
    ],
)
def test_a_default_follows_the_settings_that_it_depends_on(given, expected):
    config = TrainConfig.of(GAME, network="groups", **given).completed(workers=2)
    assert {name: getattr(config, name) for name in expected} == expected


def test_files_store_the_kind_and_versioned_names(checkpoint_of, tmp_path):
    bots = {"opponents": "champion:1,self:9", "teacher": "Champion", "eval_opponents": []}
    saved = checkpoint_of(**TINY | bots, imitation_fraction=0.1)
    newest = cardenvs.load_bot("champion", GAME).identity["built_in"]
    written = tomllib.loads((tmp_path / "runs/bot-1/config.toml").read_text())
    for stored in (written, saved.config):
        assert (list(stored["opponents"]), stored["teacher"]) == ([newest, "self"], newest)
    assert written["network"] == saved.provenance()["network"]["kind"] == saved.network.kind
    assert checkpoint_of(resume=True, **bots, steps=saved.steps + 1).steps > saved.steps


def test_a_config_of_a_later_version_is_refused(checkpoint_of, tmp_path):
    (tmp_path / "later.toml").write_text("version = 3")
    with pytest.raises(cardenvs.CardEnvsError, match="version 3 of the config format"):
        checkpoint_of(config="later.toml")


@pytest.mark.parametrize("source", ["bot.onnx", "runs/bot-1/checkpoint.pt"])
def test_init_is_checked_against_each_table(trained, checkpoint_of, source):
    with pytest.warns(UserWarning, match="it trained with players=3, not 2"):
        checkpoint_of(init=trained / source, players=3, variants=[{}, {"players": 2}], **TINY)
    with pytest.raises(cardenvs.CardEnvsError, match="for another deck"):
        checkpoint_of(init=trained / source, players=3, deck=(12, 4), **TINY)


@pytest.mark.parametrize(
    ("kind", "layer"), [("plain", "logits"), ("hand", "card_logits"), ("combined", "card_logits")]
)
def test_a_network_has_the_kind_and_width_asked_for(kind, layer):
    assert getattr(cardenvs.network(GAME, kind=kind, width=7), layer).in_features == 7


def test_a_pool_keeps_a_windows_path_whole():
    pool = as_pool(r"C:\bots\a.onnx:2,search@8")
    assert pool.bots == [r"C:\bots\a.onnx", "search@8"]
    assert pool.probabilities() == pytest.approx([2 / 3, 1 / 3])


def test_an_env_draws_each_seat_of_each_game_from_the_pool():
    env = gymnasium.make_vec(
        "cardenvs/AnimalRummy-v0",
        600,
        opponents={(few := Caller()): 1, (many := Caller()): 3},
        seat=1,
        first_player=0,
    )
    env.reset(seed=0)
    assert few.first + many.first == 600
    assert many.first / 600 == pytest.approx(0.75, abs=0.06)


class Caller:
    """Counts the games in its first call."""

    batched, first = True, 0

    def act(self, observations, masks):
        self.first = self.first or len(masks)
        return masks.argmax(axis=1)
