import numpy as np
import pytest

import cardenvs

GAMES = ["zoomout", "animal_rummy"]
SCRIPTS = ["random", "greedy", "expert"]
VARIED = [
    ("zoomout", {"players": 2}),
    ("zoomout", {"players": 5, "rules": "advanced", "wild_in_race": True}),
    ("zoomout", {"players": 3, "rules": "beginner", "manual_calls": [0, 2], "forget": 0.5}),
    ("animal_rummy", {"players": 2}),
    ("animal_rummy", {"players": 6, "deck": (3, 16)}),
    ("animal_rummy", {"players": 3, "deck": (12, 4)}),
]


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize(("game", "options"), VARIED)
def test_a_bot_has_a_legal_move_in_positions_it_would_not_have_reached(game, options, name):
    bot = cardenvs.load_bot(name, game, seed=0, **options)
    games = cardenvs.batch(game, 128, seed=0, **options)
    step, rng = games.reset(), np.random.default_rng(0)
    for _ in range(200):
        actions = bot.act(step.observation, step.action_mask)
        assert step.action_mask[np.arange(128), actions].all()
        step = games.step(np.where(rng.random(128) < 0.5, actions, games.random_actions()))


@pytest.mark.parametrize("name", [*SCRIPTS, "easy", "medium"])
@pytest.mark.parametrize("game", GAMES)
def test_a_bot_passes_in_a_game_that_ended_before_its_move(game, name):
    bot, endings = cardenvs.load_bot(name, game, seed=0), []
    for seed in range(300):
        match = cardenvs.match(game, seed=seed)
        match.forfeit()
        endings.append(match.observe(match.seat))
    observations, masks = map(np.array, zip(*endings, strict=True))
    assert set(bot.act(observations, masks)) == {masks.shape[1] - 1}


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("game", GAMES)
def test_rows_one_at_a_time_give_the_same_moves_as_a_batch(game, name):
    step = cardenvs.batch(game, 50, seed=1).reset()
    together = cardenvs.load_bot(name, game, seed=2).act(step.observation, step.action_mask)
    bot = cardenvs.load_bot(name, game, seed=2)
    rows = zip(step.observation.astype(np.float32), step.action_mask.astype(bool), strict=True)
    apart = [bot.act(observation, mask) for observation, mask in rows]
    assert apart == together.tolist()
    assert {type(action) for action in apart} == {int}


@pytest.mark.parametrize("game", GAMES)
def test_expert_beats_greedy_at_two_players(game):
    report = cardenvs.compare(game, ["expert", "greedy"], games=20_000, seed=0)
    assert report.results[0].win_share >= 0.55


@pytest.mark.parametrize("players", [4, 6])
@pytest.mark.parametrize("game", GAMES)
def test_expert_wins_more_than_its_share_against_a_table_of_greedy(game, players):
    report = cardenvs.compare(game, ["expert", "greedy"], players=players, games=20_000, seed=0)
    assert report.results[0].interval[0] > 1 / players


def test_rummy_expert_lays_only_in_the_turn_in_which_it_goes_out():
    bot = cardenvs.load_bot("expert", "animal_rummy", seed=0)
    for seed in range(30):
        match, layers = cardenvs.match("animal_rummy", seed=seed), set()
        while not match.over:
            action = bot.act(*match.observe(match.seat))
            if match.action_name(action).startswith("lay"):
                layers.add(match.seat)
            else:
                assert not layers or match.action_name(action).startswith("discard")
            match.step(action)
        assert layers == set(match.winners)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda row, mask: (row[:-1], mask), "observations of 897 entries"),
        (lambda row, mask: (row, np.stack([mask, mask])), "one row or a batch"),
        (lambda row, mask: (row.astype(str), mask), "numeric"),
        (lambda row, mask: (row, 0 * mask), "not this seat's turn"),
    ],
)
def test_input_that_is_not_an_observation_and_its_mask_is_refused(spoil, message):
    match = cardenvs.match("zoomout", seed=0)
    with pytest.raises(cardenvs.CardEnvsError, match=message):
        cardenvs.load_bot("expert", "zoomout").act(*spoil(*match.observe(match.seat)))


def test_an_unknown_bot_is_refused_with_the_choices():
    with pytest.raises(cardenvs.CardEnvsError, match="no bot 'clever'; give random, greedy"):
        cardenvs.load_bot("clever", "zoomout")


def test_a_bot_of_another_game_is_refused():
    with pytest.raises(cardenvs.CardEnvsError, match="plays zoomout-v0, not animal_rummy-v0"):
        cardenvs.compare("animal_rummy", [cardenvs.load_bot("greedy", "zoomout"), "random"])
