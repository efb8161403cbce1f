"""Liar's Dice with one die each: a game small enough to solve, for checking the tools against."""

import cardenvs
from benchmarks.liars_dice import bots, features, history, observation, rules
from cardenvs.core import game


class Options(game.Options):
    player_counts = (rules.PLAYERS,)


GAME = game.Game(
    name="liars_dice",
    title="Liar's Dice",
    gymnasium_name="LiarsDice",
    version=0,
    options=Options,
    state=rules.State,
    actions=rules.ACTIONS,
    action_name=rules.action_name,
    observation=observation.OBSERVATION,
    hidden=observation.HIDDEN,
    event_kinds=rules.EventKind,
    features=features.FEATURES,
    kernels=game.Kernels(
        start=rules.start,
        apply=rules.apply,
        list_legal=rules.list_legal,
        standing=rules.standing,
        observe=observation.observe,
        reveal=observation.reveal,
        determinize=observation.determinize,
        is_playable=rules.is_playable,
        greedy=bots.play_the_odds,
        expert=bots.play_the_odds,
        witness=history.witness,
    ),
)
cardenvs.add_game(GAME)
