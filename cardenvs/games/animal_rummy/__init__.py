"""Animal Rummy: collect sets of one animal or one color, and be the first with no cards.

cards.py has the deck, and rules.py all of the play.
"""

from cardenvs.core.game import Game, Kernels
from cardenvs.games.animal_rummy import (
    actions,
    belief,
    determinization,
    expert,
    face_up,
    features,
    greedy,
    groups,
    history,
    invariants,
    observation,
    retracing,
    rules,
)
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.state import EventKind, State

GAME = Game(
    name="animal_rummy",
    title="Animal Rummy",
    gymnasium_name="AnimalRummy",
    version=0,
    options=Options,
    state=State,
    actions=actions.ACTIONS,
    action_name=actions.action_name,
    observation=observation.OBSERVATION,
    hidden=observation.HIDDEN,
    event_kinds=EventKind,
    kernels=Kernels(
        start=rules.start_game,
        apply=rules.apply,
        list_legal=rules.list_legal,
        standing=rules.standing,
        observe=observation.observe,
        reveal=observation.reveal,
        determinize=determinization.determinize,
        greedy=greedy.choose,
        expert=expert.choose,
        is_playable=invariants.is_playable,
        determinize_by_belief=belief.determinize,
        witness=history.witness,
        take_back=retracing.take_back,
    ),
    deck_options=("deck",),
    card_groups=groups.card_groups,
    features=features.FEATURES,
    face_up=face_up.FACE_UP,
)
