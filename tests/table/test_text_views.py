import random
import re

import pytest

import cardenvs
from cardenvs.core.bits import members
from cardenvs.core.game import Event
from cardenvs.games import GAMES
from cardenvs.games.animal_rummy.cards import card_name
from cardenvs.games.animal_rummy.state import EventKind as RummyEvent
from cardenvs.games.zoomout.cards import FACE_NAMES, RANK_NAMES
from cardenvs.games.zoomout.state import EventKind as ZoomEvent
from cardenvs.games.zoomout.state import Phase
from cardenvs.table.menu import Menu

NAMES = ["You", "Ben", "Cleo", "Dev", "Eli", "Fay"]
SETUPS = [
    ("zoomout", {"players": 3, "rounds": 2}),
    ("zoomout", {"players": 6, "rules": "advanced", "wild_in_race": True, "rounds": 2}),
    ("zoomout", {"rules": "beginner", "manual_calls": [0], "forget": 0.5, "rounds": 1}),
    ("animal_rummy", {"players": 3}),
    ("animal_rummy", {"players": 6, "deck": (3, 16)}),
]
RED_7, BLUE_2, ZOOM = map(FACE_NAMES.index, ("red 7", "blue 2", "ZOOM"))


def positions(game, seed=0, **options):
    match, chance = cardenvs.match(game, seed=seed, **options), random.Random(seed)
    while not match.over:
        yield match
        match.step(chance.choice(match.legal_actions()))
    yield match


def position_in(phase, **options):
    every = (match for seed in range(200) for match in positions("zoomout", seed, **options))
    return next(match for match in every if match.states["phase"][0] == phase)


def table(match, viewer):
    return match.game.text_view.table(match, viewer, NAMES[: match.options.players]).plain


def told(game, events, viewer, **options):
    match = cardenvs.match(game, seed=0, players=3, **options)
    lines = match.game.text_view.narrate(match.options, [Event(*e) for e in events], viewer, NAMES)
    return [line.plain for line in lines]


def menu_of(match):
    question = match.game.text_view.question(match, NAMES[: match.options.players])
    return question, Menu(question, [match.action_name(a) for a in range(match.game.actions.size)])


def check_question(match):
    question, menu = menu_of(match)
    assert sorted(choice.action for choice in question.choices) == match.legal_actions()
    assert all(menu.action_for(c.label.plain) == c.action for c in question.choices)
    assert max(line.cell_len for line in menu.lines(80)) <= 80


@pytest.mark.parametrize(("game", "options"), SETUPS)
def test_every_position_fits_the_screen_and_offers_the_legal_actions(game, options):
    for match in positions(game, **options):
        assert max(map(len, table(match, None).splitlines())) <= 80
        if not match.over:
            check_question(match)


@pytest.mark.parametrize("phase", [phase for phase in Phase if phase < Phase.OVER])
def test_every_zoomout_decision_can_be_asked_and_shown(phase):
    match = position_in(phase, players=3, manual_calls=[0])
    check_question(match)
    assert table(match, match.seat).startswith("Round ")


def test_declaring_a_number_is_typing_it():
    match = position_in(Phase.WILD)
    menu = menu_of(match)[1]
    for rank in RANK_NAMES:
        assert match.action_name(menu.action_for(rank)) == f"declare {rank}"


@pytest.mark.parametrize("options", [options for game, options in SETUPS if game == "zoomout"])
def test_a_zoomout_table_depends_only_on_the_observation(options):
    for move, match in enumerate(positions("zoomout", **options)):
        viewer = move % match.options.players
        assert table(match, viewer) == table(match.resample(viewer, seed=move), viewer)


def test_a_rummy_table_names_every_card_but_the_hidden_ones():
    for match in positions("animal_rummy", players=3):
        state = match.states[0]
        hands = [int(hand) for hand in state["hands"]]
        public = int(state["laid"]) | (0 if match.over else int(state["top"]))
        for viewer, visible in ((1, public | hands[1]), (None, public | sum(hands))):
            shown = table(match, viewer)
            named = [card for card in range(48) if card_name((8, 6), card) in shown]
            assert named == list(members(visible))


def test_a_resampled_rummy_table_keeps_the_hand():
    for match in positions("animal_rummy", players=3):
        original, resampled = table(match, 1), table(match.resample(1, seed=0), 1)
        assert original.split("Your hand")[1] == resampled.split("Your hand")[1]


def test_only_the_asked_seat_and_a_spectator_see_who_may_race():
    match = position_in(Phase.RACE, players=3)
    marked = {viewer for viewer in (0, 1, 2, None) if re.search("^>", table(match, viewer), re.M)}
    assert marked == {match.seat, None}
    assert "Race needs:   any Z" in table(match, 0)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_forfeit_is_shown(game):
    match = cardenvs.match(game.name, seed=0, players=3)
    loser = match.seat
    match.forfeit()
    headline = table(match, 0).splitlines()[0]
    assert headline.startswith(f"Game over. {NAMES[loser]} forfeit")
    assert headline.endswith("share the win!")


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_every_event_kind_has_a_sentence_of_its_own(game):
    sentences = [told(game.name, [(kind, 0, 1)], None) for kind in game.event_kinds]
    assert all(len(lines) == 1 for lines in sentences)
    assert len({lines[0] for lines in sentences}) == len(game.event_kinds)
    assert not any(re.search(r"\b[Yy]ou \w+(?<!s)s\b", lines[0]) for lines in sentences)


@pytest.mark.parametrize(
    ("game", "kind"),
    [("zoomout", ZoomEvent.DREW), ("zoomout", ZoomEvent.TOOK), ("animal_rummy", RummyEvent.DREW)],
)
def test_a_drawn_card_is_named_only_to_its_seat_and_a_spectator(game, kind):
    for viewer, versions in ((0, 1), (1, 48), (None, 48)):
        assert len({told(game, [(kind, 1, card)], viewer)[0] for card in range(48)}) == versions


def test_secret_events_leave_no_trace_between_merged_ones():
    secrets = [(ZoomEvent.ASKED, 2, 0), (ZoomEvent.HELD_BACK, 2, 0), (ZoomEvent.FORGOT, 2, 0)]
    first, second = (ZoomEvent.RACED, 1, RED_7), (ZoomEvent.RACED, 1, BLUE_2)
    assert told("zoomout", [first, *secrets, second], 0) == ["Ben races red 7 and blue 2!"]
    assert told("zoomout", secrets, 2) == ["Cleo holds a race card back.", "Cleo forgets to shout."]


def test_a_penalty_is_one_line():
    events = [(ZoomEvent.CAUGHT, 0, 1), *[(ZoomEvent.TOOK, 1, RED_7)] * 4]
    assert told("zoomout", events, 0) == ["You catch Ben forgetting!", "Ben has to draw 4 cards."]


def test_a_drawn_zoom_is_played_and_shouted_in_public():
    events = [(ZoomEvent.DREW, 1, ZOOM), (ZoomEvent.PLAYED, 1, ZOOM)]
    assert told("zoomout", events, 0) == ['Ben draws a ZOOM and plays it, shouting "ZOOM!"']


def test_a_stunt_is_a_whistle_or_its_strips_words():
    events = [(ZoomEvent.PLAYED, 1, FACE_NAMES.index("red M")), (ZoomEvent.CALLED, 1, 1)]
    assert told("zoomout", events, 0)[1] == "Ben whistles!"
    assert told("zoomout", events, 0, rules="beginner")[1] == 'Ben does the stunt "moo like a cow"!'


def test_a_rummy_set_is_laid_in_one_line():
    events = [(RummyEvent.LAID_BY_ANIMAL, 0, card) for card in (0, 1, 2, 6)]
    assert told("animal_rummy", events, 1) == [
        "You lay the red cat, orange cat and yellow cat in the cat set.",
        "You lay the red dog in the dog set.",
    ]
