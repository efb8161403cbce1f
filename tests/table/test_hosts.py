"""The games as they are run at a table."""

import itertools
import random

import pytest

from cardenvs.core.bits import only
from cardenvs.games.zoomout.cards import FACE_NAMES, TRAIT_NAMES
from cardenvs.games.zoomout.tabletop.reflexes import RACE_SECONDS, reflexes_of
from cardenvs.games.zoomout.text import question
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.replays.files import read_game
from cardenvs.table.replay import Replay, write_replay
from cardenvs.views.tabletop.prompt import Gesture, Refusal
from cardenvs.views.tabletop.protocol import tabletop_of
from tests.refusals import refused
from tests.table.hosts import deal_by_hand, follow_cues, new_host, play_out, told, viewpoint

TABLES = [
    ("zoomout", (None, "easy"), {}),
    ("zoomout", (None, "easy", None), {"calls": "manual", "rules": "advanced"}),
    ("zoomout", (None, None, "easy", "expert"), {"calls": "manual", "clock": "on"}),
    ("zoomout", ("easy",) * 6, {"calls": "manual", "rules": "beginner", "wild_in_race": "yes"}),
    ("animal_rummy", (None, "easy"), {}),
    ("animal_rummy", (None, "easy", None, "easy", "easy", None), {"deck": "12,4"}),
]


def hand(host, seat):
    scene = tabletop_of(host.config.game).scene(host.shown, viewpoint(host, seat))
    return scene.places[seat].cards


def play(host, seat, name):
    host.perform(seat, Gesture("discard", (FACE_NAMES.index(name),)))


def staged(*hands, bots=(None, "easy"), in_force=(), **settings):
    """ZOOMout with seat 0 to play on the red 2, and these hands."""
    seed = next(s for s in itertools.count() if new_host("zoomout", bots, s).match.seat == 0)
    host = new_host("zoomout", bots, seed, **settings)
    return deal_by_hand(host, hands, in_force)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "bots", "settings"), TABLES)
def test_the_cards_that_fly_lead_to_the_next_scene_and_the_replay_agrees(
    name, bots, settings, seed
):
    host = new_host(name, bots, seed, **settings)
    tabletop, hands = tabletop_of(host.config.game), {}

    def watch():
        for step in (news := host.take_news()):
            for beat in tabletop.beats(step, viewpoint(host, None)):
                if beat.clears:
                    hands.update({f"hand-{seat}": [] for seat in range(len(bots))})
                for flight in beat.flights:
                    hands.get(flight.source, [flight.card]).remove(flight.card)
                    hands.get(flight.target, []).append(flight.card)
        if news:
            places = tabletop.scene(host.shown, viewpoint(host, None)).places
            assert [sorted(cards) for cards in hands.values()] == [place.cards for place in places]

    watch()
    play_out(host, random.Random(seed), watch)
    *_, last = Replay(write_replay(host).encode()).frames()
    assert last.scene == tabletop.scene(host.shown, viewpoint(host, None))


def test_the_first_to_play_a_race_card_gets_it_whoever_the_engine_asks():
    for quickest in (0, 1):
        hands = ["ZOOM", "red Z", "red 5", "red 6"], ["blue Z", "blue 5", "blue 6"]
        host = staged(*hands, bots=(None, None), clock="on")
        play(host, 0, "ZOOM")
        play(host, quickest, ["red Z", "blue Z"][quickest])
        assert [len(hand(host, seat)) for seat in (0, 1)] == [2 + quickest, 3 - quickest]
        with refused("needs the OO"):
            play(host, 1 - quickest, ["blue Z", "red Z"][quickest])


def test_a_bot_races_after_its_reaction_time_but_waits_in_a_relaxed_game():
    hands = ["ZOOM", "red Z", "red 5"], ["blue Z", "blue 5", "blue 6"]
    timed, relaxed = staged(*hands, clock="on"), staged(*hands)
    for host in (timed, relaxed):
        play(host, 0, "ZOOM")
    assert 1 < follow_cues(timed) < RACE_SECONDS
    assert "Ada races blue Z!" in told(timed)
    assert relaxed.cues() == []


def test_stronger_bots_react_sooner():
    rng = random.Random(0)
    levels = ("easy", "medium", "greedy", "expert", "champion")
    means = [sum(reflexes_of(bot).race_time(rng) for _ in range(200)) / 200 for bot in levels]
    assert means == sorted(means, reverse=True)
    assert means[-1] > 0.5


@pytest.mark.parametrize("settings", [{}, {"clock": "on"}])
@pytest.mark.parametrize("rival", [None, "easy"])
def test_a_race_card_that_is_held_back_looks_and_lasts_like_none(rival, settings):
    seen = []
    for card in ("blue Z", "blue 4"):
        host = staged(["ZOOM", "red 5", "red 6"], [card, "blue 5"], bots=(None, rival), **settings)
        play(host, 0, "ZOOM")
        scene = tabletop_of(host.config.game).scene(host.shown, viewpoint(host, 0))
        views = [told(host), scene, host.prompt(viewpoint(host, 0)), host.turn]
        while not host.cues():
            host.perform(len(views) % 2, Gesture("pass"))
            views.append(host.prompt(viewpoint(host, 0)))
        time_up = max(host.cues(), key=lambda cue: cue.seconds)
        time_up.run()
        seen.append([*views, time_up.seconds, told(host), host.turn])
    assert seen[0] == seen[1]


def test_a_missed_shout_is_caught_by_a_bot_and_a_shout_saves_it():
    def down_to_one():
        hands = ["red 5", "blue 9"], ["red 4", "blue 5", "blue 6"]
        host = staged(*hands, bots=(None, "expert"), calls="manual", clock="on")
        play(host, 0, "red 5")
        return host

    silent, loud = down_to_one(), down_to_one()
    loud.perform(0, Gesture("shout"))
    with refused("Shout right after"):
        loud.perform(0, Gesture("shout"))
    for host in (silent, loud):
        follow_cues(host)
    assert "Ada catches Kim forgetting!" in told(silent)
    assert (len(hand(silent, 0)), len(hand(loud, 0))) == (5, 1)


def test_a_forgotten_stunt_is_named_with_the_card_that_asked_for_it():
    hands = ["red 5", "blue 9", "blue 8"], ["red 4", "blue 5"]
    host = staged(*hands, bots=(None, "expert"), calls="manual", clock="on")
    host.match.states["rules"][0, Effect.STUNT] = only(TRAIT_NAMES.index("5"))
    play(host, 0, "red 5")
    follow_cues(host)
    assert 'Kim played the red 5, and forgot its stunt: "whistle".' in told(host)


def test_a_person_cannot_be_caught_before_they_have_had_a_moment():
    host = staged(["red 5", "blue 9"], ["red 4", "blue 5"], bots=(None, None), calls="manual")
    with refused("nobody to catch"):
        host.perform(1, Gesture("catch"))
    play(host, 0, "red 5")
    with refused("Not so fast"):
        host.perform(1, Gesture("catch"))
    host.perform(0, Gesture("pass"))
    host.perform(1, Gesture("catch"))
    assert len(hand(host, 0)) == 5


def test_easy_bots_forget_and_experts_do_not():
    def catches(bot):
        games = (new_host("zoomout", (bot, bot), seed, calls="manual") for seed in range(3))
        return sum("catches" in line for host in games for line in told(play_out(host), None))

    assert catches("easy") > 0
    assert catches("expert") == 0


def test_a_wild_down_to_one_card_asks_nobody_about_a_shout():
    host = staged(["Wild", "blue 9"], ["red 4", "blue 5"], bots=(None, None))
    play(host, 0, "Wild")
    assert host.prompt(viewpoint(host, 1)).offers == ()
    host.perform(0, Gesture("picker", choice=host.match.legal_actions()[0]))
    assert 'Kim shouts "ZOOMout!"' in told(host)


@pytest.mark.parametrize("clock", ["on", "off"])
def test_a_shout_and_a_stunt_count_before_their_wild_is_declared(clock):
    hands, stunt = (["Wild", "blue 9"], ["red 4", "blue 5"]), [(Effect.STUNT, "Wild")]
    host = staged(*hands, bots=(None, None), in_force=stunt, calls="manual", clock=clock)
    play(host, 0, "Wild")
    for call in ("shout", "stunt"):
        host.perform(0, Gesture(call))
        with refused("right after"):
            host.perform(0, Gesture(call))
    assert told(host)[1:] == ['Kim shouts "ZOOMout!"', 'Kim does the stunt "whistle"!']
    host.perform(0, Gesture("picker", choice=host.match.legal_actions()[0]))
    assert told(host) == ["Kim chooses 2 to match."]
    with refused("nobody to catch"):
        host.perform(1, Gesture("catch"))


def hints(host):
    position, suggest = host.position(0), tabletop_of(host.config.game).suggestion
    found = (suggest(position, action, viewpoint(host, 0)) for action in position.legal_actions())
    return {each.label: each.reason for each in found}


@pytest.mark.parametrize(("held", "named"), [([], "Wild"), (["red Z"], "Z or Wild")])
def test_a_wild_in_a_race_is_called_a_wild(held, named):
    host = staged(["ZOOM", "Wild", "blue 9", *held], ["red 4", "blue 5"], wild_in_race="yes")
    assert hints(host)["Play the ZOOM"] == f"You hold a {named.split()[0]} to race with."
    play(host, 0, "ZOOM")
    assert host.prompt(viewpoint(host, 0)).text == f"Race! Play your {named}!"
    assert hints(host)["Play the Wild"] == "Your Wild can stand in for the Z."
    assert f"Keep your {named}" in hints(host)
    assert f"play your {named}?" in question(host.position(0), ["Kim", "Ada"]).prompt.plain
    with refused("or a Wild"):
        play(host, 0, "blue 9")


@pytest.mark.parametrize("players", [2, 3])
def test_reverse_is_said_to_change_nothing_only_with_two_players(players):
    hands = [["ZOOM", "red 5", "blue 9"], ["red 4", "blue 5"], ["green 4"]][:players]
    bots = (None, "easy", "easy")[:players]
    host = staged(*hands, bots=bots, in_force=[(Effect.REVERSE, "5")])
    said = [hints(host)["Play the red 5"]]
    play(host, 0, "ZOOM")
    follow_cues(host)
    said += [
        host.prompt(viewpoint(host, 0)).picker.groups[Effect.REVERSE].text,
        hints(host)["Make the rule: Reverse on 9"],
        tabletop_of(host.config.game).scene(host.shown, viewpoint(host, 0)).rules[-1].text,
    ]
    assert ["changes nothing" in words for words in said] == [players == 2] * 4


def test_a_stunt_is_shown_and_done_in_its_inventors_words():
    host = staged(["ZOOM", "red Z", "red 5", "red 6"], ["red 4", "blue 5"], bots=(None, None))
    play(host, 0, "ZOOM")
    play(host, 0, "red Z")
    for seat in (0, 1):
        host.perform(seat, Gesture("pass"))
    follow_cues(host)
    stunts = host.prompt(viewpoint(host, 0)).picker.groups[-1]
    on_four = next(pick.choice for pick in stunts.picks if pick.token.text == "4")
    host.perform(0, Gesture("picker", choice=on_four, words="quack"))
    play(host, 1, "red 4")
    assert 'Ada does the stunt "quack"!' in told(host)
    rules = tabletop_of(host.config.game).scene(host.shown, viewpoint(host, 1)).rules
    assert rules[-1].name == "quack"


def test_refused_cards_say_why():
    host = staged(["red 5", "blue 9"], ["red 4", "blue 5"])
    with refused("blue 9 does not match", "2 or red"):
        play(host, 0, "blue 9")
    with refused("You have a card that matches"):
        host.perform(0, Gesture("draw"))
    with refused("not in your hand"):
        play(host, 0, "red 4")


def test_a_rummy_set_goes_down_in_one_gesture_or_not_at_all():
    def ready(seed):
        host = new_host("animal_rummy", (None, None), seed)
        host.perform(host.match.seat, Gesture("draw"))
        offer = host.prompt(viewpoint(host, host.match.seat)).offers[0]
        return (host, offer.cards) if len(offer.cards) == 4 and offer.to == "spread" else None

    host, cards = next(filter(None, map(ready, itertools.count())))
    seat, actions = host.match.seat, list(host.match.actions)
    stray = next(card for card in hand(host, seat) if card not in cards)
    for wrong, why in ((cards[:2], "at least 3"), ([*cards, stray], "do not go together")):
        with pytest.raises(Refusal, match=why):
            host.perform(seat, Gesture("spread", tuple(wrong)))
    assert host.match.actions == actions
    host.perform(seat, Gesture("spread", tuple(cards[:3])))
    assert host.prompt(viewpoint(host, seat)).offers[0].label.startswith("Add to")
    host.perform(seat, Gesture("spread", (cards[3],)))
    assert len(hand(host, seat)) == 4


def test_going_out_with_a_zoom_announces_no_race():
    for rest, announced in (([], False), (["blue 9"], True)):
        host = staged(["ZOOM", *rest], ["blue Z", "blue 5"])
        play(host, 0, "ZOOM")
        tell = tabletop_of(host.config.game).beats
        beats = [beat for step in host.take_news() for beat in tell(step, viewpoint(host, 0))]
        assert any(beat.splash and "race" in beat.splash.text for beat in beats) == announced


@pytest.mark.parametrize(("name", "bots", "settings"), [t for t in TABLES if None in t[1]])
def test_a_seat_can_change_hands_at_any_moment(name, bots, settings):
    host, rng = new_host(name, bots, 1, **settings), random.Random(0)

    def change_hands():
        if rng.random() < 0.3:
            host.hand_over(0, "medium") if 0 in host.people else host.take_back(0)

    play_out(host, rng, change_hands)
    assert read_game(write_replay(host).encode()).handed_over == [0]
