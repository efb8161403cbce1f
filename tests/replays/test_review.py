import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.bots.search.playouts import ExpertPlayouts
from cardenvs.cli import main
from cardenvs.replays import review
from tests.refusals import refused

SAMPLE = Path(__file__).parent.parent / "table" / "samples" / "animal_rummy.json"
GAMES = ["animal_rummy", "zoomout"]


def experts_play(game, seed, moves=10_000, **options):
    match = cardenvs.match(game, seed=seed, **options)
    expert = cardenvs.load_bot("expert", game, seed=0)
    while not match.over and len(match.actions) < moves:
        match.step(expert.act(*match.observe(match.seat)))
    return match


@pytest.mark.parametrize("judge", ["champion", "expert"])
def test_throwing_away_a_winning_hand_is_named(judge):
    won = experts_play("animal_rummy", seed=1)
    first_lay = next(n for n, a in enumerate(won.actions) if won.action_name(a).startswith("lay"))
    match = experts_play("animal_rummy", seed=1, moves=first_lay)
    card = won.action_name(won.actions[first_lay]).removeprefix("lay ").partition(" by ")[0]
    seat, names = match.seat, {match.action_name(a): a for a in match.legal_actions()}
    match.step(names[f"discard {card}"])

    *sound, planted = cardenvs.review(match, seat=seat, playouts=400, judge=judge)
    assert (planted.move, planted.seat, planted.blunder) == (first_lay + 1, seat, True)
    assert match.action_name(planted.alternative).startswith("lay")
    assert planted.cost > 0.2
    assert sound
    if judge == "expert":  # the champion may know better than the expert that made those moves
        assert not any(decision.blunder for decision in sound)


@pytest.mark.parametrize("game", GAMES)
def test_hidden_cards_do_not_change_a_review(game):
    positions = (experts_play(game, seed, moves=4) for seed in range(20))
    position = next(each for each in positions if len(each.legal_actions()) > 1)
    twins = [position.resample(position.seat, seed) for seed in (1, 2)]
    assert not np.array_equal(*(twin.full_state(position.seat) for twin in twins))
    for twin in twins:
        twin.step(position.legal_actions()[0])
    one, other = (cardenvs.review(twin, playouts=200) for twin in twins)
    assert len(one) == 1
    assert one == other
    assert one != cardenvs.review(twins[0], playouts=200, seed=1)


def with_shares(monkeypatch, shares):
    """One decision among eight discards, with made-up playouts."""
    match = experts_play("animal_rummy", seed=0, moves=1)
    match = match.resample(match.seat, seed=0)
    match.step(match.legal_actions()[0])
    monkeypatch.setattr(ExpertPlayouts, "shares", shares)
    return match


def test_among_equal_moves_the_luckiest_costs_nothing_on_average(monkeypatch):
    rng = np.random.default_rng(0)
    match = with_shares(monkeypatch, lambda _, acts, n: rng.integers(2, size=(n, len(acts))))
    found = [cardenvs.review(match, playouts=100, judge="expert")[0] for _ in range(300)]
    # The standard error is 0.006, and the best of the sample that chose it would lead by over 0.1.
    assert abs(np.mean([each.cost for each in found])) < 0.025
    assert 0.9 < np.mean([abs(each.cost) < each.margin for each in found]) < 1


@pytest.mark.parametrize(("second_lead", "named"), [(0.5, True), (0.0, False)])
def test_a_blunder_must_hold_on_a_second_seed(monkeypatch, second_lead, named):
    leads, seeds = [0.5, second_lead], set()

    def shares(sample, actions, worlds):
        seeds.add(sample._worlds._seed)
        lead = leads.pop(0) if actions[-1] == match.actions[0] else 0
        return np.tile(np.eye(len(actions))[0] * lead, (worlds, 1))

    match = with_shares(monkeypatch, shares)
    [decision] = cardenvs.review(match, judge="expert")
    assert (decision.cost, decision.blunder, len(seeds)) == (0.5, named, 3)


def test_every_position_of_a_game_with_manual_calls_can_be_judged():
    match = experts_play("zoomout", 3, players=3, rounds=2, manual_calls=[1], forget=0.5)
    decisions = cardenvs.review(match, playouts=review.MIN_PLAYOUTS)
    assert {decision.seat for decision in decisions} == {0, 1, 2}
    for each in decisions:
        assert match.actions[each.move - 1] == each.action != each.alternative


def test_the_command_tells_what_the_function_returns():
    def run(*flags):
        words = ["review", str(SAMPLE), "--seat", "0", "--playouts", "1500", *flags]
        return CliRunner().invoke(main, words, catch_exceptions=False).output

    decisions = cardenvs.review(SAMPLE, seat=0, playouts=1500)
    assert json.loads(run("--json"))["decisions"] == [each._asdict() for each in decisions]
    worst = max(decisions, key=lambda each: each.cost)
    assert f"Kim lost {worst.cost:.3f} at step 4: discard red rabbit (better: " in run()


def test_an_older_champion_leaves_the_judging_to_the_experts():
    one, other = (
        cardenvs.review(SAMPLE, seat=0, playouts=100, judge=judge)
        for judge in ("champion-v1", "expert")
    )
    assert one == other


@pytest.mark.parametrize(
    ("cause", "played", "keywords"),
    [
        ("seat must be", SAMPLE, {"seat": 2}),
        ("playouts must be", SAMPLE, {"playouts": 10**9}),
        ("seed must be", SAMPLE, {"seed": -1}),
        ("judge is a champion", SAMPLE, {"judge": "greedy"}),
        ("judge is a champion", SAMPLE, {"judge": __file__}),
        ("judge is a champion", SAMPLE, {"judge": None}),
        ("a match or the path", "nowhere.json", {}),
        ("no cardenvs replay", __file__, {}),
    ],
)
def test_bad_input_is_refused(cause, played, keywords):
    with refused(cause):
        cardenvs.review(played, **keywords)
