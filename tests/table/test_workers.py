"""The processes in which the server's built-in bots think."""

import re
import subprocess
import sys

import psutil
import pytest

from tests.processes import assert_all_end, is_running
from tests.table.clients import PATIENCE, Client
from tests.table.test_hints import mover_at

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")

# It runs by itself, since pytest's process has threads and so is not safe to fork.
SAME_ANSWERS = """
import asyncio, os
from functools import partial
import cardenvs
from cardenvs.table.web import thinking
from cardenvs.table.web.workers import in_a_worker, workers

match = cardenvs.match("animal_rummy", players=3, seed=0)

def scores_and_process(bot, seen=match.observe(match.seat)):
    return bot.scores(*seen).tobytes(), os.getpid()

def ask():
    bot = thinking.built_in("search@50", match.game, match.options)
    return asyncio.run(thinking.consult(bot, 7, scores_and_process))

def result_that_does_not_pickle():
    return lambda process=os.getpid(): process

here = ask()
with workers(1):
    there = ask()
    print(here[0] == there[0], here[1] != there[1])
    try:
        in_a_worker(partial(int, "seven"))
    except ValueError:
        print(in_a_worker(os.getpid) == there[1])
    print(in_a_worker(lambda: os.getpid()) == here[1])
    print(in_a_worker(result_that_does_not_pickle)() == here[1])
    print(in_a_worker(os.getpid) == there[1])
"""


def test_a_worker_answers_as_the_server_would_and_outlives_jobs_that_it_cannot_do():
    ran = subprocess.run([sys.executable, "-c", SAME_ANSWERS], capture_output=True, text=True)
    assert ran.stdout.split() == ["True"] * 6, ran.stderr


def test_the_server_outlives_its_workers_but_they_do_not_outlive_it():
    command = [sys.executable, "-c", "from cardenvs.cli import main; main()", "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with Client(re.search(r"http://\S+", server.stdout.readline())[0]) as client:
                mover = mover_at(client)
                spared, *others = psutil.Process(server.pid).children()
                for worker in others:
                    worker.kill()
                assert_all_end(others)
                for _ in others:
                    mover.send("hint")
                    assert mover.expect("hint")["hint"]["best"]
                assert is_running(spared)
        finally:
            server.kill()
        server.communicate(timeout=PATIENCE)  # a worker holds the pipe open for as long as it lives
