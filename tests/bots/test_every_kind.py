"""Every place takes every kind of bot, and checks it against the table at which it sits."""

import shutil
import warnings
from importlib import resources
from pathlib import Path

import gymnasium
import pytest

import cardenvs
from cardenvs.bots.loading import versioned_name
from cardenvs.games import find_game
from tests.refusals import refused

RUMMY = "animal_rummy"
OTHER_DECK = {"deck": (12, 4)}
CHECKPOINT = Path(__file__).parents[1] / "stored/samples/checkpoint-v2-selfplay.pt"


class FirstLegal:
    def act(self, observation, action_mask):
        return action_mask.argmax()


def in_an_env(bot, **options):
    env = gymnasium.make("cardenvs/AnimalRummy-v0", opponents=bot, **options)
    info, is_over = env.reset(seed=0)[1], False
    while not is_over:
        *_, is_over, _, info = env.step(info["action_mask"].argmax())
    return info["win_share"]


def in_the_arena(bot, **options):
    return cardenvs.compare(RUMMY, [bot, "random"], games=4, seed=0, **options).results[0].win_share


def loaded_again(bot, **options):
    return in_an_env(cardenvs.load_bot(bot, RUMMY, trust=True, **options), **options)


PLACES = pytest.mark.parametrize("place", [in_an_env, in_the_arena, loaded_again])


@pytest.fixture
def agent(tmp_path):
    path = tmp_path / "agent.py"
    path.write_text(
        "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"
        "def act(observation, action_mask):\n    return action_mask.argmax()\n"
    )
    return path


@PLACES
def test_a_python_file_plays_as_the_same_class_does(place, agent):
    assert place(agent) == place(FirstLegal) == place(FirstLegal())


def test_load_bot_runs_no_code_without_trust(agent, tmp_path):
    saved = shutil.copy(CHECKPOINT, tmp_path / "checkpoint.pt")
    for source in (agent, f"{agent}:act", "json:loads", saved, f"master+{saved}"):
        with refused("trust=True"):
            cardenvs.load_bot(source, RUMMY)
    assert not (tmp_path / "ran").exists()


@PLACES
@pytest.mark.parametrize(
    ("name", "keywords"),
    [("champion-v0", {}), ("champion-v0", {"mistakes": 0.1}), ("master-v0", {})],
)
def test_a_loaded_bot_is_refused_under_another_deck(place, name, keywords):
    bot = cardenvs.load_bot(name, RUMMY, **keywords)
    with refused("another deck"):
        place(bot, **OTHER_DECK)


def test_a_loaded_file_warns_of_new_options_once():
    path = resources.files("cardenvs.policies") / "animal_rummy-champion-v0.onnx"
    with pytest.warns(UserWarning, match="may play badly"):
        bot = cardenvs.load_bot(cardenvs.load_bot(path, RUMMY), RUMMY, first_player=1)
    with warnings.catch_warnings(action="error"):
        in_an_env(bot, first_player=1)


def test_a_text_bot_tells_the_rules_of_its_table_and_keeps_one_count():
    prompts = []
    bot = cardenvs.text_bot(lambda prompt: prompts.append(prompt) or "1", RUMMY)
    in_an_env(bot, players=3, **OTHER_DECK)
    assert prompts[0].startswith(cardenvs.rules(RUMMY, players=3, **OTHER_DECK))
    assert bot.answers == len(prompts)


def test_a_network_is_refused_under_another_deck():
    with refused("another deck"):
        in_an_env(cardenvs.network(RUMMY), **OTHER_DECK)


@pytest.mark.slow
def test_a_model_is_checked_against_the_env_that_it_trained_on():
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", cardenvs.sb3_vec_env(RUMMY, 2, **OTHER_DECK))
    with refused("another deck"):
        in_an_env(model)
    assert 0 <= in_an_env(model, **OTHER_DECK) <= 1


def test_a_stored_name_keeps_the_version_of_a_trained_bot():
    game = find_game(RUMMY)
    newest = cardenvs.load_bot("champion", RUMMY).version
    names = ["Champion", "master@8", "champion-v0", "expert", "champion.onnx"]
    stored = [f"champion-v{newest}", f"master-v{newest}@8", *names[2:]]
    assert [versioned_name(name, game) for name in names] == stored
    wrapped = ["Master@8+Bot.onnx", "master-v1+Bot.onnx", "master+champion"]
    stored = ["master-v2@8+Bot.onnx", "master-v1+Bot.onnx", f"master-v2+champion-v{newest}"]
    assert [versioned_name(name, game) for name in wrapped] == stored
