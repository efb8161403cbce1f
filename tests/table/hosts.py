"""Games at a table with no server and no clock: cues run in order, at once."""

import random

import cardenvs
from cardenvs.games import find_game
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
    plan = TableConfig(game, options_for(game, len(bots), settings), players, settings)
    return tabletop_of(game).host(plan, seed)


def viewpoint(host, viewer):
    return Viewpoint(viewer, NAMES[: len(host.plan.players)], host.words)


def told(host, viewer=0):
    """The log lines since the last call."""
    beats = tabletop_of(host.plan.game).beats
    return [beat.line for step in host.take_news() for beat in beats(step, viewpoint(host, viewer))]


def follow_cues(host):
    """Up to the first cue that changes anything. Returns its time, or None if there was none."""
    bot = cardenvs.load_bot("greedy", host.plan.game.name, seed=host.turn)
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
