"""Games at a table with no server and no clock: cues run in order, at once."""

import random

import cardenvs
from cardenvs.core.bits import members, only
from cardenvs.games import find_game
from cardenvs.games.zoomout.cards import FACE_NAMES, FACE_OF, TRAIT_NAMES, WILD
from cardenvs.table.web.catalog import checked_settings, options_for
from cardenvs.views.tabletop.host import BotTurn, Player, TableConfig
from cardenvs.views.tabletop.prompt import PICKER, Gesture
from cardenvs.views.tabletop.protocol import tabletop_of
from cardenvs.views.tabletop.scene import Viewpoint

NAMES = ["Kim", "Ada", "Ben", "Cleo", "Dev", "Eli"]


def new_host(game, bots=(None, "easy"), seed=0, **settings):
    game = find_game(game)
    settings = checked_settings(game, settings)
    players = [Player(name, bot) for name, bot in zip(NAMES, bots, strict=False)]
    config = TableConfig(game, options_for(game, len(bots), settings), players, settings)
    return tabletop_of(game).host(config, seed)


def deal_by_hand(host, hands, rules=()):
    """ZOOMout, in which seat 0 starts, gets these hands and the red 2 on top."""
    states, pile = host.match.states, list(range(1, len(FACE_OF)))
    for seat, names in enumerate(hands):
        cards = [next(c for c in pile if FACE_NAMES[FACE_OF[c]] == name) for name in names]
        pile = [card for card in pile if card not in cards]
        states["hands"][0, seat] = sum(map(only, cards))
    states["draw_pile"], states["discards"], states["top"] = sum(map(only, pile)), only(0), 0
    states["to_match"] = only(TRAIT_NAMES.index("2")) | only(TRAIT_NAMES.index("red"))
    for effect, trigger in rules:
        states["rules"][0, effect] |= only(TRAIT_NAMES.index(trigger))
    playable = [f for f in members(states["hands"][0, 0]) if f >= WILD or f < 12]
    states["legal"] = [sum(map(only, playable)), 0, 0]
    host._open_window()
    host.take_news()
    return host


def viewpoint(host, viewer):
    return Viewpoint(viewer, NAMES[: len(host.config.players)], host.words)


def told(host, viewer=0):
    """The log lines since the last call."""
    beats = tabletop_of(host.config.game).beats
    return [beat.line for step in host.take_news() for beat in beats(step, viewpoint(host, viewer))]


def follow_cues(host):
    """Up to the first cue that changes anything. Returns its time, or None if there was none."""
    bot = cardenvs.load_bot("greedy", host.config.game.name, seed=host.turn)
    before = host.turn, len(host.match.actions)
    for cue in sorted(host.cues(), key=lambda cue: cue.seconds):
        if isinstance(cue, BotTurn):
            cue.run(bot.act(*cue.position.observe(cue.position.seat)))
        else:
            cue.run()
        if (host.turn, len(host.match.actions)) != before:
            return cue.seconds
    return None


def offered_gestures(prompt):
    picks = (
        [pick for group in prompt.picker.groups for pick in group.picks] if prompt.picker else []
    )
    gestures = [Gesture(PICKER, (), pick.choice, "moo") for pick in picks if not pick.taken]
    for offer in prompt.offers:
        singly = [(card,) for card in offer.cards] if offer.most == 1 else [tuple(offer.cards)]
        gestures += [Gesture(offer.to, cards, offer.choice) for cards in singly]
    return gestures


def play_out(host, rng=None, after_each=lambda: None):
    """People make any move that they are offered."""
    rng = rng or random.Random(0)
    while not host.shown.over:
        moves = [
            (seat, gesture)
            for seat in sorted(host.people)
            for gesture in offered_gestures(host.prompt(viewpoint(host, seat)))
        ]
        if moves and (rng.random() < 0.7 or not host.cues()):
            host.perform(*rng.choice(moves))
        else:
            assert host.cues(), "nobody can act, and nothing will happen"
            follow_cues(host)
        after_each()
    return host
