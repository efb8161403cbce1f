"""Every prompt on every screen, alone and under each kind of notice.

The prompts come from games that are played without a page, and are handed to the page's socket.
"""

import json
import random
import re
from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect
from pydantic_core import to_json

from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Viewpoint
from tests.browser.player import OUT_OF_SIGHT, SMALLEST
from tests.table.clients import Client
from tests.table.hosts import new_host, play_out

pytestmark = pytest.mark.browser

SIZES = [(320, 553), (553, 320), (375, 667), (844, 390), (1280, 800)]
NAMES = ["You", *(f"{first} Wellington" for first in ("Wanda", "Mamie", "Woody", "Mandy", "Wyman"))]
SOME_KINDS = {
    "zoomout": ["Wild!", "Make up a rule", "a number", "Who goes first", "timed", "draw", "shout"],
    "animal_rummy": ["Take a card", "Pick a card", "four sets", "the game!"],
}
REFUSAL = "You have a card that matches, so play it! Draw only when you have none."
HINT_REASON = "You do not have to race. You can save the card for later."
CAUGHT = (
    f'{NAMES[1]} played down to one card, and forgot to shout "ZOOMout!" '
    f'{NAMES[1]} played the yellow 10, and forgot its stunt: "hop like a frog".'
)
LONG_LINE = f"{NAMES[1]} draws yellow 10 and plays it, and that is a long line."

# Hit-testing would otherwise look through these.
_SOLID = ".toast, .trouble, .splash { pointer-events: auto !important }"
# Nothing here waits for a timer, so the real server cannot get a word in.
_SHOW = """
    async ({ update, hint, notice, refusal }) => {
        const hear = async message => {
            window.hear({ data: JSON.stringify(message) });
            for (let tick = 0; tick < 30; tick++) await null;
        };
        const turn = ++window.turns;
        const away = notice === "away" ? [1] : [];
        await hear({ ...lastUpdate, beats: [], away, ...update, turn });
        if (notice.endsWith("toast")) await hear({ type: "refused", text: refusal });
        else document.getElementById("toasts").replaceChildren();
        if (hint && notice.startsWith("hint")) await hear({ type: "hint", turn, hint });
        const trouble = document.querySelector(".trouble");
        if (notice === "lost") trouble.append("Connection lost. Trying again...");
        await null;
    }
"""
_HIDDEN = f"""
    async ([cases, refusal]) => {{
        const wanted = `button:enabled:not(.pile), .pile.legal, input, .hint b, .toast,
            .trouble:not(:empty), .prompt:has(.clock), .track [aria-current], .score li`;
        const hidden = [];
        const look = (...what) => {{
            const shown = [...document.querySelectorAll(wanted)].filter(e => e.checkVisibility());
            const live = document.querySelector(".ending")
                ? shown.filter(each => each.closest("header, .ending, .notices")) : shown;
            const missed = ({OUT_OF_SIGHT})(live);
            if (document.documentElement.scrollWidth > innerWidth) missed.push("the page's edge");
            if (missed.length) hidden.push([...what, missed]);
        }};
        for (const [name, update, hint, notices] of cases) {{
            for (const notice of notices) {{
                await ({_SHOW})({{ update, hint, notice, refusal }});
                look(name, notice);
            }}
        }}
        return hidden;
    }}
"""


def in_json(value):
    return json.loads(to_json(value))


def kind_of(prompt):
    """Prompts that differ only in a card or a name are of one kind."""
    words = re.sub(
        r"(?<=Match ).*|(?<=your )\w+|(?<=the )\w+(?=\?)|\w+ Wellington", "_", prompt.text
    )
    return f"{words} {[offer.to for offer in prompt.offers]}{' timed' * bool(prompt.seconds)}"


@cache
def prompts(game, seats):
    """For each kind, the update with the most cards in front of the viewer, and a hint."""
    found, bots = {}, (None,) * seats
    tables = [{"calls": "manual", "clock": clock} for clock in ("on", "off")]
    for seed, settings in enumerate((tables if game == "zoomout" else [{}, {"deck": "4,12"}]) * 4):
        host = new_host(game, bots, seed, **settings)
        tabletop = tabletop_of(host.config.game)

        def note(host=host, tabletop=tabletop):
            viewpoint = Viewpoint(0, NAMES[:seats], host.words)
            prompt, scene = host.prompt(viewpoint), tabletop.scene(host.shown, viewpoint)
            size = scene.places[0].count + sum(len(place.spreads) for place in scene.places)
            if size < found.get(kind_of(prompt), [0])[0]:
                return
            hint = None
            if position := host.position(0):
                best = tabletop.suggestion(position, position.legal_actions()[-1], viewpoint)
                scores = [{"label": best.label, "share": 0.5}]
                hint = {
                    "adviser": "master",
                    "best": replace(best, reason=HINT_REASON),
                    "scores": scores,
                }
            ending = {"ending": {"has_replay": True}} if host.shown.over else {}
            found[kind_of(prompt)] = size, {"scene": scene, "prompt": prompt, **ending}, hint

        play_out(host, random.Random(seed), note)
    return [[kind, *in_json(shown)] for kind, (_, *shown) in found.items()]


def with_hand(update, count):
    own, *others = update["scene"]["places"]
    cards = list(dict.fromkeys([*own["cards"], *range(count)]))[:count]
    return update | {
        "scene": update["scene"] | {"places": [own | {"cards": cards, "count": count}, *others]}
    }


def cases_for(game, seats):
    cases = []
    for kind, update, hint in prompts(game, seats):
        notices = ["hint", "hint and toast", "lost", "away"] if hint else ["toast"]
        cases.append([kind, update, hint, ["none", *notices]])
        if hint and game == "zoomout":
            cases.append([f"{kind}, with 22 cards", with_hand(update, 22), hint, ["hint"]])
        if kind.count("spread") == 2:
            offers = update["prompt"]["offers"]
            doubled = update | {"prompt": update["prompt"] | {"offers": [*offers[:2], *offers]}}
            cases.append([f"{kind}, with four sets to choose from", doubled, hint, ["hint"]])
    return cases


@pytest.fixture
def seated(visit, server):
    """At a table that waits for its one person, and whose page can be told anything."""

    def sit(game, seats):
        url, lobby = server
        bots = (None, *["easy"] * (seats - 1))
        seed = next(s for s in range(99) if new_host(game, bots, s).match.seat == 0)
        lobby.draw_seed = lambda: seed
        with Client(url) as client:
            (token,) = client.tokens(
                game, bots, seats=[{}, *({"name": name, "bot": "easy"} for name in NAMES[1:seats])]
            )
        player = visit(f"{url}#seat={token}", seed, SMALLEST | {"reduced_motion": "reduce"})
        player.hand()
        player.page.evaluate(
            "window.hear = socket.onmessage; window.turns = 1000; document.fonts.ready"
        )
        player.page.evaluate("rule => document.styleSheets[0].insertRule(rule)", _SOLID)
        return player

    return sit


def resize(player, width, height):
    player.page.set_viewport_size({"width": width, "height": height})
    player.page.wait_for_function(
        "([w, h]) => innerWidth === w && innerHeight === h", arg=[width, height]
    )


@pytest.mark.parametrize(("seats", "sizes"), [(2, SIZES[:2]), (6, SIZES)], ids=["two", "six"])
@pytest.mark.parametrize("game", ["zoomout", "animal_rummy"])
def test_the_hand_and_every_live_button_are_in_sight(seated, game, seats, sizes):
    cases = cases_for(game, seats)
    kinds = " ".join(kind for kind, *_ in cases)
    assert [kind for kind in SOME_KINDS[game] if kind not in kinds] == []
    player, hidden = seated(game, seats), {}
    for size in sizes:
        resize(player, *size)
        hidden[size] = player.page.evaluate(_HIDDEN, [cases, REFUSAL])
    assert hidden == {size: [] for size in sizes}


def test_a_draw_leaves_the_cards_their_size_and_they_grow_back_after_a_picker(seated):
    player, widths = seated("zoomout", 2), set()
    by_kind = {kind: with_hand(update, 5) for kind, update, _ in prompts("zoomout", 2)}
    for start in ("Your turn", "No match! Draw", "You won the race", "Your turn"):
        update = next(update for kind, update in by_kind.items() if kind.startswith(start))
        player.page.evaluate(_SHOW, {"update": update, "notice": "none"})
        if not update["prompt"]["picker"]:
            widths.add(player.page.locator(".near .card").first.bounding_box()["width"])
    assert len(widths) == 1
    assert widths.pop() >= 55


def test_the_longest_news_and_the_last_line_of_the_log_can_be_read_whole(seated):
    player = seated("zoomout", 6)
    page = player.page
    update = with_hand(
        next(u for kind, u, _ in prompts("zoomout", 6) if kind.startswith("It is")), 5
    )
    page.evaluate(_SHOW, {"update": update, "notice": "none"})
    splash = {"title": "Caught!", "text": CAUGHT, "icon": "catch"}
    beat = {"line": LONG_LINE, "seconds": 100_000, "flights": [], "splash": splash}
    page.evaluate(_SHOW, {"update": update | {"beats": [beat]}, "notice": "none"})
    expect(page.locator(".splash")).to_be_visible()
    for size in SIZES:
        resize(player, *size)
        page.evaluate("dispatchEvent(new Event('resize'))")
        assert player.out_of_sight(".splash, .calls button, .near .card") == [], size
        log, line = player.log.bounding_box(), player.log.locator("p").last.bounding_box()
        assert log["y"] - 1 <= line["y"] <= log["y"] + log["height"] - line["height"] + 1, size
