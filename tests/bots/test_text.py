"""Games in words: what a seat is told, how an answer is read, and the bot that joins the two."""

import re

import numpy as np
import pytest

import cardenvs
from cardenvs import CardEnvsError, IllegalActionError
from cardenvs.bots.calling import answer


def zoomout():
    """Its list is 1) red 3, 2) red 7, 3) red M, 4) green 5, 5) Wild."""
    hand = "red 3, red 7, red M, green 5, Wild, blue 9"
    return cardenvs.position("zoomout", hands=[hand], top="red 5", seed=0)


def rummy(*more):
    hand = ["red cat", "blue cat", "green cat", "red dog", "red pig", "blue fish", "yellow frog"]
    return cardenvs.position("animal_rummy", hands=[[*hand, *more]], top="purple bird", seed=0)


def discarding():
    return rummy("orange turtle")


def after_a_wild():
    match = zoomout()
    match.step(match.parse("Wild"))
    return match


READ = {
    (zoomout, "play red 7"): [
        *("2", " 2.\r\n", "2) red 7", "**2**", "Option 2", "#2", "I choose 2.", "two", "\uff12"),
        *("RED 7", "Red7", "red seven", "7", "the 7 of red", '"red 7"', "`play red 7`"),
        "I will play the red 7.",
        "## My move\n\n- **Red 7**",
        '{"reason": "the green 5 can wait", "move": "red 7"}',
        "<think>Play the Wild? Or red 3?</think>\nred 7",
        "I could play red 3 or play green 5.\n\n**Final answer:** 2",
        r"So it is \boxed{2}",
        "The top card is red 5, so I'll play my red 7.",
        "I play red 7 on the red 5.",
        "I'm going with the red 7, because I hold a red 3 too.",
        "I won\u2019t play the Wild. Red 7!",
        "Play red 7 rather than green 5, and keep the Wild.",
        "I have 6 cards. Red 7.",
        "1. Red is my longest color.\n2. I play red 7.",
    ],
    (zoomout, "play red M"): ["3", "m", "I play the red M"],
    (zoomout, "play Wild"): ["wild", "Play the Wild and choose blue"],
    (after_a_wild, "declare 7"): ["7", "Seven, please", "I declare 7"],
    (after_a_wild, "declare blue"): ["Blue!", "I choose the colour blue."],
    (rummy, "draw"): ["1", "Draw", "I'll draw from the deck", "I don't want to take it. I draw."],
    (rummy, "take"): ["2", "purple bird", "I take the top card of the discard pile"],
    (discarding, "discard red cat"): [
        "Discard: the red cat",
        "I put my red cat on the discard pile",
    ],
    (discarding, "discard blue fish"): ["blue fish", "Throw away the fish."],
    (discarding, "lay red cat by color"): ["Lay the red cat by colour"],
    (discarding, "lay blue cat by animal"): ["I lay down my blue cat in the cat set"],
}


@pytest.mark.parametrize(("position", "move"), READ, ids=[move for _, move in READ])
def test_a_move_is_read_as_models_and_people_write_it(position, move):
    match = position()
    for said in READ[position, move]:
        assert match.action_name(match.parse(said)) == move, said


@pytest.mark.parametrize(
    ("position", "said", "reason"),
    [
        (zoomout, "red 7 or green 5", r"could mean 2\) red 7 or 4\) green 5"),
        (zoomout, "red", "could mean 1.* or 2.* or 3"),
        (zoomout, "1) red 7", r"could mean 1\) red 3 or 2\) red 7"),
        (zoomout, "I play 3", r"could mean 1\) red 3 or 3\) red M"),
        (zoomout, "1) red 3\n2) red 7\n3) red M", "could mean"),
        (zoomout, "I play the blue 9 on the red 7", "'play blue 9' is not a legal move now. Match"),
        (zoomout, "draw", "not a legal move"),
        (zoomout, "11", "not on the list. Answer with a number from 1 to 5"),
        (zoomout, "-1", "not on the list"),
        (zoomout, "Not the red 7", "chooses no move"),
        (zoomout, "I'm thinking", "chooses no move"),
        (zoomout, "<think>I could play red 7, but", "chooses no move"),
        (zoomout, "", "chooses no move"),
        (zoomout, None, "an answer is text"),
        pytest.param(zoomout, "7" * 100_001, "at most 100,000 characters", id="long"),
        (rummy, "I draw from the discard pile", "could mean"),
        (discarding, "red cat", "could mean"),
        (discarding, "lay the red cat", "could mean"),
        (discarding, "I lay my lovely blue fish", "not a legal move"),
        (discarding, "Lay the blue cat, then discard the frog", "could mean"),
    ],
)
def test_an_answer_without_one_legal_move_is_refused_with_the_reason(position, said, reason):
    with pytest.raises(CardEnvsError, match=reason):
        position().parse(said)


def listed_moves(text):
    return re.findall(r"^(\d+)\) (.*)", text, re.MULTILINE)


def test_every_listed_move_is_read_back_by_number_and_by_name(game):
    manual = {"manual_calls": [1], "rounds": 2} if game.name == "zoomout" else {}
    match, rng = cardenvs.match(game.name, players=3, seed=1, **manual), np.random.default_rng(0)
    while not match.over and len(match.actions) < 150:
        moves = listed_moves(match.describe(match.seat))
        assert len(moves) == len(match.legal_actions())
        number, label = moves[rng.integers(len(moves))]
        action = match.parse(number)
        for said in (label, f"{number}) {label}", match.action_name(action)):
            assert match.parse(said) == action, said
        match.step(action)


def test_a_description_tells_nothing_that_the_seat_cannot_see(game):
    match, rng = cardenvs.match(game.name, players=3, seed=2), np.random.default_rng(0)
    while not match.over and len(match.actions) < 60:
        seat = len(match.actions) % 3
        told = match.describe(seat)
        assert told == match.resample(seat, seed=5).describe(seat)
        assert bool(listed_moves(told)) == (seat == match.seat)
        match.step(rng.choice(match.legal_actions()))


def test_the_story_names_the_seats_and_the_cards_that_moved():
    hands = ["red 2, blue 2", "red OO, blue 3, green 4", "yellow 9, yellow 8"]
    match = cardenvs.position("zoomout", hands=hands, top="red 5", seat=1, players=3)
    match.step(match.parse("red OO"))
    story = match.describe(2).split("\n\n")[0].splitlines()
    assert "You are dealt yellow 8 and yellow 9." in story
    assert "Seat 1 plays red OO." in story
    assert "You give yellow 9 to Seat 1." in story
    assert "blue 3" not in match.describe(2)
    assert "You get blue 3 from Seat 1." in match.describe(0)


def test_a_finished_game_takes_no_answer():
    match = zoomout()
    match.forfeit()
    assert "Game over" in match.describe(0)
    with pytest.raises(IllegalActionError, match="over"):
        match.parse("1")


def test_the_rules_follow_the_options():
    assert "starts with 7 cards" in cardenvs.rules("animal_rummy", players=4)
    assert "starts with 6 cards" in cardenvs.rules("animal_rummy", players=5)
    assert "whale" in cardenvs.rules("animal_rummy", deck=(16, 3))
    assert "1 round." in cardenvs.rules("zoomout", rounds=1)
    assert "stand in" in cardenvs.rules("zoomout", wild_in_race=True)
    assert "draws 4 cards" in cardenvs.rules("zoomout", manual_calls=[0])


def test_a_scripted_model_plays_the_arena_at_a_table_of_any_size(game):
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return "Hmm." if len(prompts) % 3 == 1 else f"I pick **{listed_moves(prompt)[-1][1]}**."

    bot = cardenvs.text_bot(model, game.name)
    report = cardenvs.compare(game.name, [bot, "greedy"], players=3, games=3, seed=0)
    assert report.results[0].bot == "model"
    assert (bot.answers, bot.failed_answers) == (len(prompts), len(prompts[::3]))
    assert bot.fallback_moves == 0
    assert prompts[0].startswith(cardenvs.rules(game.name, players=3))
    assert prompts[1].startswith(f"{prompts[0]}\n\nYour answer was refused: 'Hmm.' chooses no")
    assert all(len(listed_moves(prompt)) > 1 for prompt in prompts)


def test_the_bot_is_told_what_describe_tells():
    prompts, match = [], after_a_wild()
    bot = cardenvs.text_bot(lambda prompt: prompts.append(prompt) or "blue", "zoomout")
    assert match.action_name(answer(bot, match)[0]) == "declare blue"
    assert match.describe(0) in prompts[0]


def test_after_its_retries_it_falls_back_or_raises():
    match = zoomout()
    bot = cardenvs.text_bot(lambda prompt: "blue 9", "zoomout", retries=3, fallback="greedy")
    assert "red" in match.action_name(answer(bot, match)[0])
    assert (bot.answers, bot.failed_answers, bot.fallback_moves) == (4, 4, 1)
    strict = cardenvs.text_bot(lambda prompt: "blue 9", "zoomout", retries=0, fallback=None)
    with pytest.raises(CardEnvsError, match=r"no answer of 1 was a move.*not a legal move"):
        answer(strict, match)


@pytest.mark.parametrize(
    ("ask", "keywords", "cause"),
    [
        ("a model's name", {}, "ask must be a function"),
        (len, {}, "ask must return text"),
        (str, {"retries": -1}, "retries"),
        (str, {"fallback": "nobody"}, "there is no bot"),
        (str, {"rounds": 5}, "give text_bot the options of the game"),
    ],
)
def test_bad_input_names_its_cause(ask, keywords, cause):
    with pytest.raises(CardEnvsError, match=cause):
        answer(cardenvs.text_bot(ask, "zoomout", **keywords), zoomout())
