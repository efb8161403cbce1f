import copy
import pickle
import shutil
from importlib import resources

import numpy as np
import pytest

import cardenvs
from cardenvs.bots.search.master import MasterBot
from cardenvs.games import BUILT_IN_GAMES
from tests.bots.test_search import expert_positions, views
from tests.refusals import refused
from tests.variety import play_out, sample_positions


@pytest.fixture(params=BUILT_IN_GAMES, ids=repr)
def game(request):
    return request.param


@pytest.fixture
def rows_and_masks(game):
    return views(match for match, _ in expert_positions(game.name, 1)[:8])


def test_it_moves_and_scores_under_any_options(game):
    network = cardenvs.load_bot("champion", game.name)
    for match in sample_positions(game, 40):
        observation, mask = match.observe(match.seat)
        scores = MasterBot(network, match.options, budget=4, seed=0).scores(observation, mask)
        assert np.isnan(scores[mask == 0]).all()
        assert 0 <= scores[network.act(observation, mask)] <= np.nanmax(scores) <= 1


def test_a_seed_repeats_its_moves_which_have_the_best_scores(game, rows_and_masks):
    bot = cardenvs.load_bot("master@24", game.name, seed=1)
    other, stored = copy.copy(bot), pickle.dumps(bot)
    other.reseed(2)
    scores = pickle.loads(stored).scores(*rows_and_masks)
    assert not np.array_equal(scores, other.scores(*rows_and_masks), equal_nan=True)
    one_at_a_time = [bot.act(*view) for view in zip(*rows_and_masks, strict=True)]
    assert one_at_a_time == np.nanargmax(scores, axis=1).tolist()


def test_a_finished_game_scores_its_result(game):
    match, bot = play_out(cardenvs.match(game.name, seed=0)), cardenvs.load_bot("master", game.name)
    only_pass = np.arange(game.actions.size) == game.pass_action
    for seat in range(2):
        score = bot.scores(match.observe(seat)[0], only_pass)[game.pass_action]
        assert score == pytest.approx((seat in match.winners) / len(match.winners))


@pytest.mark.parametrize(("name", "sureness"), [("master-v1", 10), ("master", 5)])
def test_it_goes_out_though_its_network_is_sure_of_a_discard(name, sureness):
    def lays(match):
        return [action for action in match.legal_actions() if "lay" in match.action_name(action)]

    expert = cardenvs.load_bot("expert", "animal_rummy", seed=0)
    match = cardenvs.match("animal_rummy", seed=0)
    while expert.act(*match.observe(match.seat)) not in lays(match):
        match.step(expert.act(*match.observe(match.seat)))
    bot, blunder = cardenvs.load_bot(name, "animal_rummy", seed=0), match.legal_actions()[0]
    evaluate = bot.network.evaluate

    def misled(*seen):
        outputs, is_the_root = evaluate(*seen)
        if is_the_root:
            outputs["logits"] -= sureness
            outputs["logits"][0, blunder] = 0
        return outputs, is_the_root

    bot.network.evaluate = misled
    assert bot.network.probabilities(*match.observe(match.seat)).argmax() == blunder
    assert bot.act(*match.observe(match.seat)) in lays(match)


def test_it_wraps_a_users_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(resources.files("cardenvs.policies") / "zoomout-champion-v0.onnx", "My+Bot.onnx")
    own, shipped = (
        cardenvs.load_bot(name, "zoomout", seed=0)
        for name in ("Master-v1@8+My+Bot.onnx", "master-v0@8")
    )
    assert (own.name, shipped.identity["built_in"]) == ("master-v1@8+My+Bot.onnx", "master-v0")
    assert "built_in" not in own.identity
    view = views(match for match, _ in expert_positions("zoomout", 1)[:3])
    np.testing.assert_array_equal(own.scores(*view), shipped.scores(*view))
    new = [cardenvs.load_bot(f"{name}+My+Bot.onnx", "zoomout") for name in ("master", "master-v2")]
    assert [(each.name, each.identity["search"]) for each in new] == [
        ("master+My+Bot.onnx", "master-v2")
    ] * 2
    with refused("master-v1+ or master-v2+", "not master-v0+"):
        cardenvs.load_bot("master-v0+My+Bot.onnx", "zoomout")
    with refused("takes a bot file", "expert"):
        cardenvs.load_bot("master+expert", "zoomout")
    with refused("there is no bot", "missing.onnx"):
        cardenvs.load_bot("master+missing.onnx", "zoomout")
    shutil.copy("My+Bot.onnx", "master")
    assert not isinstance(cardenvs.load_bot("master", "zoomout"), MasterBot)


def test_at_another_table_it_adapts_unless_its_network_refuses():
    match = cardenvs.match("animal_rummy", seed=0, deck=(12, 4))
    view, bot = match.observe(match.seat), cardenvs.load_bot("master@8", "animal_rummy", seed=0)
    made_for_it = cardenvs.load_bot("master@8", "animal_rummy", seed=0, deck=(12, 4))
    np.testing.assert_array_equal(
        bot.at_table(match.options).scores(*view), made_for_it.scores(*view)
    )
    assert bot.at_table(match.game.options()) is bot
    with refused("deck"):
        cardenvs.load_bot("master-v0", "animal_rummy").at_table(match.options)


def knowing(rival, game="animal_rummy"):
    network = cardenvs.load_bot("champion", game)
    return MasterBot(network, network.game.options(), budget=48, seed=0, rival=rival)


def test_a_known_rival_plays_the_other_seats():
    view = views(match for match, _ in expert_positions("zoomout", 2)[:24:2])
    strong, weak = (
        np.nanmean(knowing(cardenvs.load_bot(name, "zoomout"), "zoomout").scores(*view))
        for name in ("champion", "random")
    )
    assert weak > strong


def test_a_known_rival_that_fails_is_named():
    def broken(observation, action_mask):
        raise ValueError("no idea")

    bot = knowing(cardenvs.load_bot(broken, "animal_rummy"))
    with refused("broken failed in a playout", "no idea"):
        bot.scores(*cardenvs.match("animal_rummy", first_player=0, seed=0).observe(0))


@pytest.mark.slow
def test_scores_foretell_the_results(game):
    positions = expert_positions(game.name, 150)[::11]
    scores = cardenvs.load_bot("master@8", game.name, seed=0).scores(
        *views(m for m, _ in positions)
    )
    foretold = np.nanmean(scores, axis=1)
    won = np.array([(match.seat in winners) / len(winners) for match, winners in positions])
    assert abs(foretold.mean() - won.mean()) < 0.07
    assert np.corrcoef(foretold, won)[0, 1] > 0.35


def test_the_champion_plays_under_any_options_without_a_warning(game, recwarn):
    for match in sample_positions(game, 40):
        bot = cardenvs.load_bot("champion-v1", game.name, **match.options.model_dump())
        assert bot.act(*match.observe(match.seat)) in match.legal_actions()
    assert not recwarn
