"""ZOOMout!: shed your cards by matching rank or suit, race after a ZOOM, and add zany rules.

cards.py      the deck
rounds.py     the deal, who wins a round, and who wins the game
turns.py      matching, drawing, the Wild, and Lonesome OO
race.py       ZOOMING
zany.py       the rules that players add, in the words of vocabulary.py
calls.py      the shout, stunts and penalties
piles.py      how cards move
decisions.py  which of these an action goes to
"""

from cardenvs.core.game import Game, Kernels
from cardenvs.games.zoomout import (
    actions,
    decisions,
    determinization,
    expert,
    features,
    forecast,
    greedy,
    groups,
    history,
    invariants,
    observation,
    retracing,
    rounds,
)
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import EventKind, State

GAME = Game(
    name="zoomout",
    title="ZOOMout!",
    gymnasium_name="ZoomOut",
    version=0,
    options=Options,
    state=State,
    actions=actions.ACTIONS,
    action_name=actions.action_name,
    observation=observation.OBSERVATION,
    hidden=observation.HIDDEN,
    event_kinds=EventKind,
    kernels=Kernels(
        start=rounds.start_game,
        apply=decisions.apply,
        list_legal=decisions.list_legal,
        standing=rounds.standing,
        observe=observation.observe,
        reveal=observation.reveal,
        determinize=determinization.determinize,
        greedy=greedy.choose,
        expert=expert.choose,
        is_playable=invariants.is_playable,
        fits_what_is_known=invariants.fits_what_is_known,
        forecast=forecast.forecast,
        witness=history.witness,
        take_back=retracing.take_back,
    ),
    card_groups=groups.card_groups,
    features=features.FEATURES,
)
