import copy
import pickle

import numpy as np
import pytest

import cardenvs
from cardenvs import CardEnvsError
from cardenvs.bots.search.loop import search
from cardenvs.bots.search.playouts import ExpertPlayouts
from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.bots.search.worlds import Worlds
from cardenvs.games import find_game
from tests.refusals import refused
from tests.variety import play_out, sample_positions


def expert_positions(game, games, **options):
    """Every position with a choice in some games between experts, each with its match's result."""
    expert, found = cardenvs.load_bot("expert", game, seed=0), []
    for seed in range(games):
        match, seen = cardenvs.match(game, seed=seed, **options), []
        while not match.over:
            if len(match.legal_actions()) > 1:
                seen.append(match.clone())
            match.step(expert.act(*match.observe(match.seat)))
        found += [(position, match.winners) for position in seen]
    return found


def views(matches):
    rows, masks = zip(*(match.observe(match.seat) for match in matches), strict=True)
    return np.array(rows), np.array(masks)


@pytest.fixture
def rows_and_masks(game):
    return views(match for match, _ in expert_positions(game.name, 3)[:30])


def test_it_moves_and_scores_under_any_options(game):
    for match in sample_positions(game, 4):
        observation, mask = match.observe(match.seat)
        bot = SearchBot(game, match.options, budget=8, seed=0)
        assert mask[bot.act(observation, mask)]
        scores = bot.scores(observation, mask)
        assert (np.isnan(scores) == (mask == 0)).all()
        assert 0 <= np.nanmin(scores) <= np.nanmax(scores) <= 1


@pytest.mark.parametrize("players", [3, 6])
def test_it_plays_at_a_table_of_another_size(game, players):
    rows, masks = views(match for match, _ in expert_positions(game.name, 1, players=players)[:9])
    told = cardenvs.load_bot("search@20", game.name, seed=0, players=players)
    for bot in (told, cardenvs.load_bot("search@20", game.name, seed=0)):
        assert masks[np.arange(len(masks)), bot.act(rows, masks)].all()


def test_rows_one_at_a_time_give_the_same_as_a_batch(game, rows_and_masks):
    rows, masks = rows_and_masks
    together, apart = (cardenvs.load_bot("search@40", game.name, seed=1) for _ in range(2))
    pairs = list(zip(rows.astype(np.float32), masks.astype(bool), strict=True))
    actions = [apart.act(*pair) for pair in pairs]
    assert actions == together.act(rows, masks).tolist()
    assert {type(action) for action in actions} == {int}
    np.testing.assert_array_equal([apart.scores(*p) for p in pairs], together.scores(rows, masks))
    assert together.act(rows[:0], masks[:0]).shape == (0,)


def test_copies_are_independent_and_repeat_the_search(game, rows_and_masks):
    bot = cardenvs.load_bot("search@40", game.name, seed=1)
    reseeded, other, stored = copy.copy(bot), copy.copy(bot), pickle.dumps(bot)
    reseeded.reseed(1)
    other.reseed(2)
    scores = [twin.scores(*rows_and_masks) for twin in (other, reseeded, pickle.loads(stored), bot)]
    assert not np.array_equal(scores[0], scores[1], equal_nan=True)
    np.testing.assert_array_equal(scores[1], scores[2])
    np.testing.assert_array_equal(scores[1], scores[3])


def test_the_best_score_is_that_of_its_move(game, rows_and_masks):
    player, adviser = (cardenvs.load_bot("search@100", game.name, seed=1) for _ in range(2))
    actions, scores = player.act(*rows_and_masks), adviser.scores(*rows_and_masks)
    assert (scores[np.arange(len(actions)), actions] == np.nanmax(scores, axis=1)).all()


def test_with_no_budget_to_speak_of_it_plays_as_the_expert(game):
    rows, masks = views(m for m, _ in expert_positions(game.name, 6) if len(m.legal_actions()) == 2)
    actions = [
        cardenvs.load_bot(n, game.name, seed=0).act(rows, masks) for n in ("search@1", "expert")
    ]
    assert (actions[0] == actions[1]).mean() > 0.95


# Not for every game: where play says much about a hand, this takes a good `guess`.
@pytest.mark.parametrize("game", [find_game("zoomout"), find_game("animal_rummy")], ids=repr)
def test_scores_foretell_the_results_of_experts(game):
    positions = expert_positions(game.name, 150)[::7]
    rows, masks = views(match for match, _ in positions)
    experts_moves = cardenvs.load_bot("expert", game.name, seed=0).act(rows, masks)
    scores = cardenvs.load_bot("search@40", game.name, seed=0).scores(rows, masks)
    foretold = scores[np.arange(len(rows)), experts_moves]
    won = np.array([(match.seat in winners) / len(winners) for match, winners in positions])
    assert abs(foretold.mean() - won.mean()) < 0.07
    assert np.corrcoef(foretold, won)[0, 1] > 0.35


def test_going_out_scores_one_and_a_discard_instead_scores_less():
    match = next(m for m, _ in expert_positions("animal_rummy", 1) if _lays(m))
    view = match.observe(match.seat)
    scores = cardenvs.load_bot("search", "animal_rummy", seed=0).scores(*view)
    assert scores[cardenvs.load_bot("expert", "animal_rummy").act(*view)] == 1
    assert np.nanmin(scores) < 0.9


def _lays(match):
    action = cardenvs.load_bot("expert", "animal_rummy", seed=0).act(*match.observe(match.seat))
    return match.action_name(action).startswith("lay")


def test_a_finished_game_scores_its_result(game):
    forfeited = cardenvs.match(game.name, seed=0)
    forfeited.forfeit()
    bot = cardenvs.load_bot("search@4", game.name, seed=0)
    only_pass = np.arange(game.actions.size) == game.pass_action
    for match in (play_out(cardenvs.match(game.name, seed=0)), forfeited):
        for seat in range(2):
            observation = match.observe(seat)[0]
            share = (seat in match.winners) / len(match.winners)
            assert bot.act(observation, only_pass) == game.pass_action
            assert bot.scores(observation, only_pass)[game.pass_action] == share
            with refused("no game"):
                bot.act(observation, ~only_pass)


def test_rounds_that_are_not_played_count_by_their_odds():
    """One round up with two to come, a seat loses only if it loses both."""
    game, means = find_game("zoomout"), {}
    for match, _ in expert_positions("zoomout", 12):
        state = match.states[0]
        if state["round"] == 0 or len(match.legal_actions()) > 4:
            continue
        view = match.observe(match.seat)
        playouts = ExpertPlayouts(Worlds(game, [match.options], *view, seed=len(match.actions)))
        shares = playouts.shares(np.array(match.legal_actions()), 20)
        score = int(state["wins"][match.seat]), int(state["wins"][1 - match.seat])
        means.setdefault(score, []).extend(shares.flat)
    assert set(means[2, 0]) == {1} and set(means[0, 2]) == {0} and set(means[1, 1]) == {0, 1}
    after_losing_the_second = [share for share in means[1, 0] if share < 1]
    assert np.mean(after_losing_the_second) == pytest.approx(0.5, abs=0.02)


def test_the_budget_limits_the_playouts(game, rows_and_masks, monkeypatch):
    spent, shares = [], ExpertPlayouts.shares

    def counted(*args):
        found = shares(*args)
        spent[-1] += found.size
        return found

    monkeypatch.setattr(ExpertPlayouts, "shares", counted)
    bot = cardenvs.load_bot("search@400", game.name, seed=0)
    for row, mask in zip(*rows_and_masks, strict=True):
        spent.append(0)
        bot.act(row, mask)
    assert 300 < max(spent) <= 400


def test_positions_that_no_game_gives_are_refused(game):
    match = cardenvs.match(game.name, seed=0)
    row, mask = match.observe(match.seat)
    first_entry = np.arange(len(row)) == 0
    bot = cardenvs.load_bot("search@4", game.name, seed=0)
    for view in [
        (0 * row, mask),
        (1 + 0 * row, mask),
        (-row, mask),
        (row + 256 * first_entry, mask),
        (np.where(first_entry, np.nan, row), mask),
        (row, 1 + 0 * mask),
        (row, np.arange(len(mask)) == game.pass_action),
        (match.observe(1 - match.seat)[0], mask),
    ]:
        for use in (bot.act, bot.scores):
            with refused("no game", "gives this observation with this mask"):
                use(*view)


def test_other_options_than_its_own_are_refused():
    match = cardenvs.match("animal_rummy", seed=0, deck=(12, 4))
    with refused("load_bot takes the options"):
        cardenvs.load_bot("search", "animal_rummy").act(*match.observe(match.seat))


def test_at_another_table_it_searches_as_one_made_for_that_table():
    match = cardenvs.match("animal_rummy", seed=0, deck=(12, 4))
    view, bot = match.observe(match.seat), cardenvs.load_bot("search@40", "animal_rummy", seed=0)
    made_for_it = cardenvs.load_bot("search@40", "animal_rummy", seed=0, deck=(12, 4))
    np.testing.assert_array_equal(
        bot.at_table(match.options).scores(*view), made_for_it.scores(*view)
    )
    assert bot.at_table(match.game.options()) is bot


def test_the_loop_halves_the_moves_of_any_evaluator_within_its_budget():
    asked = []

    class HigherIsBetter:
        def shares(self, actions, worlds):
            asked.append((actions.tolist(), worlds))
            return np.tile(actions / 10, (worlds, 1))

    tally = search(HigherIsBetter(), np.array([3, 9, 1, 7, 5]), budget=90, stages=3)
    assert asked == [([3, 9, 1, 7, 5], 6), ([9, 7, 5], 10), ([9, 7], 15)]
    assert tally.totals / tally.worlds == pytest.approx([0.3, 0.9, 0.1, 0.7, 0.5])


def test_a_damaged_observation_gets_a_legal_move_or_a_refusal(game):
    rng, high, outcomes = np.random.default_rng(0), game.observation.high, set()
    fields = list(game.observation.fields.values())
    for match in sample_positions(game, 2):
        row, mask = match.observe(match.seat)
        for field in rng.choice(fields, rng.integers(1, 3)):
            entries = rng.integers(field.start, field.stop, rng.choice([1, 2, 40]))
            row[entries] = rng.integers(0, high[entries] + 1)
        try:
            assert mask[SearchBot(game, match.options, budget=4, seed=0).act(row, mask)]
            outcomes.add("move")
        except CardEnvsError:
            outcomes.add("refusal")
    assert outcomes == {"move", "refusal"}


def test_rummy_guesses_come_closer_to_a_rivals_hand_than_a_fair_deal():
    game, guessed, dealt = find_game("animal_rummy"), 0, 0
    for match, _ in expert_positions(game.name, 40)[::5]:
        state, rival = match.states[0], 1 - match.seat
        hidden = state["hands"][rival] & ~state["shown"][rival]
        view = match.observe(match.seat)
        for seed in range(10):
            (world,), _ = Worlds(game, [match.options], *view, seed).peek(1)
            guessed += int(world["hands"][1 - world["seat"]] & hidden).bit_count()
            fair = match.resample(match.seat, seed).states[0]
            dealt += int(fair["hands"][rival] & hidden).bit_count()
    assert guessed > 1.1 * dealt


@pytest.mark.slow
def test_the_arena_gives_one_result_at_any_thread_count():
    one, two = (
        cardenvs.compare("animal_rummy", ["search@4", "expert"], games=1100, seed=0, threads=count)
        for count in (1, 2)
    )
    assert one.matches == two.matches


@pytest.mark.slow
def test_it_beats_the_expert_at_zoomout():
    report = cardenvs.compare("zoomout", ["search@200", "expert"], games=400, seed=0, threads=1)
    assert report.results[0].interval[0] > 0.5
