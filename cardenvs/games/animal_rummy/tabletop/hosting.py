"""Turns, with a whole set laid in one gesture."""

from dataclasses import replace
from typing import cast

from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import Phase
from cardenvs.games.animal_rummy.tabletop.gestures import actions_for, offers
from cardenvs.games.animal_rummy.tabletop.scenes import mid_move
from cardenvs.games.animal_rummy.text.position import state_of
from cardenvs.views.tabletop.host import BotTurn, Host, Timer, as_one
from cardenvs.views.tabletop.prompt import Gesture, Prompt, Refusal
from cardenvs.views.tabletop.scene import Transition, Viewpoint
from cardenvs.views.wording import People


class RummyHost(Host):
    def prompt(self, viewpoint: Viewpoint) -> Prompt:
        match, people = self.match, People(viewpoint.names, viewpoint.viewer)
        if match.over:
            return Prompt(people.victory(match.winners).plain)
        if match.seat != viewpoint.viewer:
            return Prompt(f"It is {people.possessive(match.seat)} turn.", selects=True)
        state = state_of(match)
        offered = offers(state, cast(Options, match.options))
        if state.phase == Phase.TAKE:
            text = "Your turn! Take a card from either pile."
        elif len(offered) > 1:
            text = "You can lay cards down! Then discard one."
        else:
            text = f"Pick a card to discard. Collect {SET_SIZE} of one animal or color!"
        return Prompt(text, offered, selects=True)

    def perform(self, seat: int, gesture: Gesture) -> None:
        match = self.match
        if seat != match.seat:
            raise Refusal(f"Wait a moment: it is {self.plan.players[match.seat].name}'s turn.")
        self._play(*actions_for(state_of(match), cast(Options, match.options), gesture))

    def cues(self) -> list[Timer | BotTurn]:
        """A bot opens a set in one go too."""
        cues = super().cues()
        return [replace(cue, seconds=0) for cue in cues] if mid_move(self.match) else cues

    def take_news(self) -> list[Transition]:
        if mid_move(self.match) or not self._news:
            return []
        return [as_one(super().take_news())]
