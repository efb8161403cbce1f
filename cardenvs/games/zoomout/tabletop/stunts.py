"""At the table, whoever invents a stunt says what it is."""

from typing import cast

from cardenvs.engine.match import Match
from cardenvs.games.zoomout.actions import ANNOUNCE
from cardenvs.games.zoomout.cards import TRAITS
from cardenvs.games.zoomout.names import INVENTED_STUNT, Stunts, strip_stunts
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.vocabulary import INVENTIONS, Effect, invented_rule
from cardenvs.views.tabletop.scene import Viewpoint

STUNT_IDEAS = ("roar like a lion", "clap twice", "touch your nose", "hop like a frog", "whistle")
# The actions that invent a stunt, with its trigger.
STUNT_ACTIONS = {
    ANNOUNCE + invention: invented_rule(invention)[1]
    for invention in range(INVENTIONS)
    if invented_rule(invention)[0] == Effect.STUNT
}


def table_stunts(match: Match, viewpoint: Viewpoint) -> Stunts:
    """Words for every trigger: a strip's, or else its inventor's."""
    invented = {STUNT_ACTIONS[a]: said for a, said in viewpoint.words.items() if a in STUNT_ACTIONS}
    printed = strip_stunts(cast(Options, match.options))
    return dict.fromkeys(range(TRAITS), INVENTED_STUNT) | invented | printed
