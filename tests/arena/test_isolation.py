"""What an isolated bot can know."""

import json
import os
import re
import threading
from collections import defaultdict

import pytest

import cardenvs
from cardenvs.arena.tournament import ArenaConfig, play_arena
from cardenvs.games import game_with
from tests.arena.cheat import Cheat
from tests.arena.submissions import submit

GAME = "animal_rummy"
SEED = 8_675_309_123


class Counter:
    """Its moves depend on its memory, and on nothing else that it keeps."""

    def initial_memory(self):
        return []

    def act(self, observation, action_mask, moves):
        legal = action_mask.nonzero()[0]
        moves.append(legal[-1 - len(moves) % 2])
        return moves[-1], moves


def test_no_process_sees_a_deal_twice_or_is_told_the_seed(tmp_path, monkeypatch):
    spy = """
        import gc, json, os, sys
        class Bot:
            firsts = []
            def reseed(self, seed):
                self.seed = seed
            def initial_memory(self):
                return True
            def act(self, observation, mask, is_first):
                if is_first:
                    self.firsts.append(observation[:48].nonzero()[0].tolist())
                    told = [self.seed, sys.orig_argv, dict(os.environ)]
                    with open(f"{os.path.dirname(__file__)}/{os.getpid()}.json", "w") as log:
                        json.dump({"hands": self.firsts, "told": told}, log)
                return mask.nonzero()[0][-1], False
    """
    monkeypatch.setenv("RUN_SEED", "7")
    monkeypatch.setenv("JOB", f"arena-{SEED}")
    bots = [submit(tmp_path, "spy", spy), "greedy", "expert"]
    cardenvs.compare(GAME, bots, players=3, games=12, seed=SEED, isolate=True)

    deal_of, match = {}, cardenvs.match(GAME, players=3)
    for deal in range(4):
        match.redeal(SEED, deal)
        deal_of |= {tuple(match.observe(seat)[0][:48].nonzero()[0]): deal for seat in range(3)}
    logs = [json.loads(path.read_text()) for path in tmp_path.glob("spy/*.json")]
    assert len(logs) == 2 * 3 + 2 * 6  # two matches in one seat, and two in two
    for log in logs:
        assert sorted(deal_of[tuple(hand)] for hand in log["hands"]) == [0, 1, 2, 3]
        assert not re.search(f"{SEED}|RUN_SEED", json.dumps(log["told"]))


@pytest.mark.slow
def test_a_bots_own_luck_does_not_follow_from_the_seed_but_repeats():
    class Dice:
        def reseed(self, seed):
            print(seed)

        def act(self, observation, action_mask):
            import numpy as np

            return np.random.choice(action_mask.nonzero()[0])

    def run(seed):
        return cardenvs.compare(GAME, [Dice, "random"], games=20, seed=seed, isolate=True)

    one, again, other = run(1), run(1), run(2)
    assert one == again and one.lengths != other.lengths
    assert sorted(one.output["Dice"].split()) == sorted(other.output["Dice"].split())


@pytest.mark.slow
def test_a_bot_that_behaves_gets_the_same_result_either_way():
    def run(**flags):
        bots = [Counter, "champion", "greedy"]
        return cardenvs.compare(GAME, bots, games=40, seed=3, ratings=False, **flags)

    plain, isolated = run(), run(isolate=True)
    assert (plain.version, isolated.version) == (3, 3)  # a round robin's
    assert plain.isolation is None and isolated.isolation is not None
    for field in ("matches", "results", "lengths", "bots"):
        assert getattr(plain, field) == getattr(isolated, field)


@pytest.mark.slow
def test_a_cheat_gains_without_isolation_and_not_with_it():
    plain, isolated = (
        cardenvs.compare("animal_rummy", [Cheat, "greedy"], games=30_000, seed=0, isolate=isolate)
        for isolate in (False, True)
    )
    plain, isolated = plain.results[0], isolated.results[0]
    assert plain.interval[0] > max(0.5, isolated.interval[1])
    assert isolated.interval[0] < 0.5


@pytest.mark.slow
def test_an_isolated_bot_is_given_the_same_history():
    class Historian:
        history = 8

        def act(self, observation, action_mask, history):
            assert history.shape[0] == 8
            legal = action_mask.nonzero()[0]
            return legal[history.sum() % len(legal)]

    plain, isolated = (
        cardenvs.compare(GAME, [Historian, "random"], games=20, seed=0, isolate=isolate)
        for isolate in (False, True)
    )
    assert (plain.matches, plain.lengths) == (isolated.matches, isolated.lengths)


def test_a_bot_that_cannot_be_copied_is_refused():
    bot = Counter()
    bot.lock = threading.Lock()
    with pytest.raises(cardenvs.CardEnvsError, match="cannot send Counter to a process"):
        cardenvs.compare(GAME, [bot, "greedy"], isolate=True)


def test_a_hook_gets_each_batch_with_its_games_recorded():
    seen = defaultdict(list)

    def hook(batch, lineup, games):
        (winner,) = batch.match(3).winners
        seen[lineup].append(1 << winner == games.winners[1, 1])

    config = ArenaConfig(games=1100, seed=0)
    play_arena(*game_with(GAME, {}), ["easy", "greedy"], config, on_batch=hook)
    assert seen == {(0, 1): [True, True]}


COUNTS_PROCESSES = """
    import os, pathlib
    def act(observation, mask):
        pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
        return mask.argmax()
"""


def processes_used(folder, code=COUNTS_PROCESSES, **flags):
    bots = [submit(folder, "ann", code), "greedy"]
    report = cardenvs.compare(GAME, bots, games=4, seed=0, **flags)
    return report, {int(path.stem) for path in folder.glob("ann/*.pid")} - {os.getpid()}


def test_a_file_is_isolated_without_a_flag(tmp_path):
    report, processes = processes_used(tmp_path)
    assert (len(processes), report.version, report.isolation.one_process) == (2, 2, False)


@pytest.mark.slow
def test_without_isolation_a_file_has_one_process(tmp_path):
    report, processes = processes_used(tmp_path, isolate=False)
    assert (len(processes), report.version, report.isolation) == (1, 1, None)


def test_where_there_is_no_fork_the_report_says_so(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork")
    report, processes = processes_used(tmp_path)
    assert (len(processes), report.version, report.isolation.one_process) == (1, 3, True)
    for text in (" ".join(str(report).split()), report.to_html()):
        assert "one process for all its seats" in text


def test_an_object_stays_in_the_callers_process_beside_a_file(tmp_path):
    seen = set()

    def mine(observation, mask):
        seen.add(os.getpid())
        return mask.argmax()

    cardenvs.compare(GAME, [mine, submit(tmp_path, "ann", COUNTS_PROCESSES)], games=2)
    assert seen == {os.getpid()}


def test_a_bot_that_starts_threads_as_it_loads_is_loaded_for_each_seat(tmp_path):
    code = """
    from concurrent.futures import ThreadPoolExecutor
    helper = ThreadPoolExecutor(1)
    helper.submit(int).result()
    note = act
    def act(*view):
        return helper.submit(note, *view).result(timeout=60)
    """
    with pytest.warns(UserWarning, match="starts threads.*--no-isolate"):
        report, processes = processes_used(tmp_path, COUNTS_PROCESSES + code)
    assert (report.games, len(processes)) == (4, 2)
