"""A Python file outside the arena: an ordinary bot, whose code runs in one process of its own."""

import copy
import gc
import multiprocessing
import os
import pickle
import sys
from pathlib import Path

import gymnasium
import psutil
import pytest

import cardenvs
from cardenvs.core.history import last_entries
from tests.arena.submissions import submit
from tests.processes import assert_all_end
from tests.refusals import refused

GAME = "animal_rummy"
AGENT = """
    import os, pathlib, random
    import helper

    HERE = pathlib.Path(__file__).parent
    (HERE / "pid").write_text(str(os.getpid()))
    LOG = (HERE / "log").open("a")
    LOG.write("never flushed")

    class Bot:
        history = 4

        def initial_memory(self):
            return helper.Tally()

        def act(self, observation, mask, tally, history):
            assert len(history) == 4 and observation[0] < 2, "a strange view"
            tally.moves += 1
            legal = mask.nonzero()[0]
            return legal[(tally.moves + helper.DICE * random.randrange(99)) % len(legal)], tally
"""


def agent(folder, dice=False):
    return submit(folder, "ann", AGENT, helper=f"DICE = {dice}\nclass Tally: moves = 0")


def env_against(opponents):
    return gymnasium.make("cardenvs/AnimalRummy-v0", opponents=opponents).unwrapped


def played_on(env, steps=6):
    return [env.step(env.action_masks().argmax())[0].tobytes() for _ in range(steps)]


def test_it_keeps_its_modules_to_itself_and_ends_with_its_last_copy(tmp_path):
    bot = cardenvs.load_bot(path := agent(tmp_path), GAME, trust=True)
    assert not {"agent", "helper"} & sys.modules.keys() and str(tmp_path / "ann") not in sys.path
    assert (bot.name, len(bot.identity["sha256"])) == (path, 64)
    match = cardenvs.match(GAME, seed=0)
    observation, mask = match.observe(match.seat)
    view = {"history": last_entries(match.history(match.seat), 4)}
    first, memory = bot.act(observation, mask, bot.initial_memory(), **view)
    second, memory = copy.copy(bot).act(observation, mask, memory, **view)
    assert [second, first] == match.legal_actions()
    with refused("AssertionError: a strange view", "agent.py, line 16"):
        bot.act(observation + 2, mask, memory, **view)
    process = psutil.Process(int(Path(path).with_name("pid").read_text()))
    assert process.pid != os.getpid()
    del bot, memory
    gc.collect()
    assert_all_end([process])
    assert Path(path).with_name("log").read_text() == "never flushed"


def test_a_pickled_env_goes_on_with_the_opponents_memory(tmp_path):
    env = env_against(agent(tmp_path))
    env.reset(seed=0)
    played_on(env, 3)
    assert played_on(pickle.loads(pickle.dumps(env))) == played_on(env)


@pytest.mark.slow
def test_an_envs_seed_repeats_the_opponents_luck(tmp_path):
    env, games = env_against(agent(tmp_path, dice=True)), []
    for _ in range(2):
        env.reset(seed=0)
        games.append(played_on(env))
    assert games[0] == games[1]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_daemonic_fork_gets_a_process_of_its_own_and_spares_the_callers(tmp_path):
    env, context = env_against(agent(tmp_path)), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def game():
        env.reset(seed=0)
        return played_on(env)

    before = game()
    fork = context.Process(target=lambda: theirs.send(game()), daemon=True)
    fork.start()
    theirs.close()
    assert ours.recv() == before
    fork.join()
    assert_all_end([psutil.Process(pid)] if psutil.pid_exists(pid := last_pid(tmp_path)) else [])
    assert played_on(env, 2) and last_pid(tmp_path) == pid


def last_pid(folder):
    return int((folder / "ann" / "pid").read_text())


@pytest.mark.slow
@pytest.mark.filterwarnings("error:.*starts threads")
def test_a_torch_module_in_a_file_is_exported_there(tmp_path):
    sizes = cardenvs.match(GAME).game
    code = f"import torch\nnet = torch.nn.Linear({sizes.observation.size}, {sizes.actions.size})"
    path = submit(tmp_path, "ann", code)
    report = cardenvs.compare(GAME, [f"{path}:net", "random"], games=4, seed=0)
    assert report.games == 4 and report.bots[0]["deterministic"]
