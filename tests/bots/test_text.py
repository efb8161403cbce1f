"""Games in words: what a seat is told, how an answer is read, and the bot that joins the two."""

import re

import numpy as np
import pytest

import cardenvs
from cardenvs import CardEnvsError, IllegalActionError
from cardenvs.bots.calling import answer
from tests.games.animal_rummy.test_resampled_sets import crossed_sets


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
        r"Not the Wild. Final answer: $\boxed{\text{red 7}}$",
        "I'm going with the red 7, because that suits the pile.",
        "I have 6 cards. Red 7.",
        "The answer is 2",
        '{"move": 2, "reasoning": "I can play red 3 next turn"}',
        "{'why': 'not the Wild', 'action': 'play red 7'}",
        "<answer>red 7</answer> Then I play the Wild.",
        "Answer: red 7. After it I play the Wild.",
        "Answer:\n2\nOption 1 would waste a card.",
        "Seat 1's move: red 5\nMy move: 2. red 7\nThen the Wild.",
        "[THINK]Answer: 1? No.[/THINK]Red 7",
        "The Wild is too good to play.</think>2",
    ],
    (zoomout, "play red M"): ["3", "m", "I play the red M"],
    (zoomout, "play red 3"): ["I play the 3", "play 1"],
    (zoomout, "play Wild"): ["wild"],
    (after_a_wild, "declare 7"): ["7", "Seven, please", "I declare 7"],
    (after_a_wild, "declare blue"): ["Blue!", "I choose the colour blue."],
    (rummy, "draw"): ["1", "Draw", "I'll draw from the deck", "Draw a new card from the pile"],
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
        (zoomout, "red 7, green 5", "more than one card or move"),
        (zoomout, "red 7 or green 5", "'or' is no part of a move's name"),
        (zoomout, "The top card is red 5, so I'll play my red 7.", "more than one"),
        (zoomout, "I play red 7 on the red 5.", "more than one"),
        (zoomout, "Red 7 rather than green 5", "chooses no move"),
        (zoomout, "Everything but red 7", "says 'but'"),
        (zoomout, "I won\u2019t play red 7", "says 'not'"),
        (zoomout, "Only a fool would play red 7", "no part of"),
        (zoomout, "Option 2 loses", "no part of"),
        (zoomout, "nicht red 7", "no part of"),
        (zoomout, "~~red 7~~", "no part of"),
        (zoomout, "Red 7?", "no part of"),
        (zoomout, "Answer: 1\nAnswer: 2", "more than one"),
        (zoomout, "I like red 7. Answer:", "chooses no move"),
        (zoomout, '{"move": "blue 9", "note": "or play red 7"}', "not a legal move"),
        (zoomout, '{"move": null, "note": "play red 7"}', "no part of"),
        (zoomout, '{"move": ["red 7", "red 3"]}', "more than one"),
        (zoomout, "<move>11</move> red 7", "not on the list"),
        (zoomout, "red", "could mean 1.* or 2.* or 3"),
        (zoomout, "1) red 7", "more than one"),
        (zoomout, "I play 3", r"could mean 1\) red 3 or 3\) red M"),
        (zoomout, "1) red 3\n2) red 7\n3) red M", "could mean"),
        (zoomout, "I play the blue 9", "is not a legal move now. Match"),
        (zoomout, "draw", "not a legal move"),
        (zoomout, "11", "not on the list"),
        (zoomout, "-1", "not on the list"),
        (zoomout, "Not the red 7", "chooses no move"),
        (zoomout, "I'm thinking", "chooses no move"),
        (zoomout, "<think>I could play red 7, but", "chooses no move"),
        (zoomout, "", "chooses no move"),
        (rummy, "Take a new card", "more than one"),
        (rummy, "Take one from the deck", "no part of"),
        (rummy, "Draw the purple bird", "more than one"),
        (discarding, '{"action": "lay", "card": "blue fish"}', "only a part of a move"),
        (rummy, "I draw from the discard pile", "could mean"),
        (discarding, "red cat", "could mean"),
        (discarding, "lay the red cat", "could mean"),
        (discarding, "I lay my blue fish", "not a legal move"),
        (discarding, "Lay the blue cat, discard the frog", "could mean"),
    ],
)
def test_an_answer_without_one_legal_move_is_refused_with_the_reason(position, said, reason):
    with pytest.raises(CardEnvsError, match=f'{reason}.* Write "Answer:"'):
        position().parse(said)


@pytest.mark.parametrize("said", [None, pytest.param("7" * 100_001, id="long")])
def test_an_answer_is_text_of_a_bounded_length(said):
    with pytest.raises(CardEnvsError, match=r"an answer (is text|has at most 100,000 characters)"):
        zoomout().parse(said)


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
        for said in (label, f"{number}) {label}", f"Answer: {label}", match.action_name(action)):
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


@pytest.mark.parametrize("history", [0, 4])
def test_the_bot_is_shown_the_sets_as_they_lie_however_short_its_story(history):
    prompts = []
    bot = cardenvs.text_bot(lambda p: prompts.append(p) or "1", "animal_rummy", history=history)
    for match in (crossed_sets(), crossed_sets(swapped=True)):
        answer(bot, match)
        assert match.describe(0).split("The table:")[1] in prompts[-1]
        assert ("The game so far:\n...\n" in prompts[-1]) == bool(history)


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
