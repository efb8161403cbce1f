"""Tricks, a tiny third game. It shows that a game needs nothing outside its own folder."""

import cardenvs
from cardenvs.core.game import Game, Kernels, Options
from tests.games.tricks import bots, groups, history, observation, rules

GAME = Game(
    name="tricks",
    title="Tricks",
    gymnasium_name="Tricks",
    version=0,
    options=Options,
    state=rules.State,
    actions=rules.ACTIONS,
    action_name=rules.action_name,
    observation=observation.OBSERVATION,
    hidden=observation.HIDDEN,
    event_kinds=rules.EventKind,
    kernels=Kernels(
        start=rules.start,
        apply=rules.play,
        list_legal=rules.list_legal,
        standing=rules.standing,
        observe=observation.observe,
        reveal=observation.reveal,
        determinize=observation.determinize,
        is_playable=rules.is_playable,
        greedy=bots.lead_high_follow_low,
        expert=bots.lead_high_follow_low,
        witness=history.witness,
    ),
    card_groups=groups.card_groups,
)
cardenvs.add_game(GAME)
