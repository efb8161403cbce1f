"""Turns. A person lays a whole set in one gesture, which the engine lays a card at a time."""

from dataclasses import replace
from typing import cast

from cardenvs.core.bits import has, lowest, members
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy.cards import CARDS_OF, card_name, group_name
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import Phase, State
from cardenvs.games.animal_rummy.tabletop.reasons import Reasons
from cardenvs.games.animal_rummy.view import group_of, set_name, state_of
from cardenvs.views.tabletop.host import BotTurn, Host, Timer, as_one
from cardenvs.views.tabletop.prompt import SPREAD, Gesture, Offer, Prompt, Refusal, Suggestion
from cardenvs.views.tabletop.scene import DISCARD_PILE, DRAW_PILE, Transition, Viewpoint

_WHAT_A_SET_IS = f"A set is {SET_SIZE} or more cards of one animal, or of one color."


class RummyHost(Host):
    def prompt(self, viewpoint: Viewpoint) -> Prompt:
        match, people = self.match, viewpoint.people
        if match.over:
            return Prompt(people.victory(match.winners).plain)
        if match.seat != viewpoint.viewer:
            return Prompt(f"It is {people.possessive(match.seat)} turn.", selects=True)
        state = state_of(match)
        offered = _offers(state, cast(Options, match.options))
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
            raise Refusal(f"Wait a moment: it is {self.config.players[match.seat].name}'s turn.")
        self._play(*_actions_for(state_of(match), cast(Options, match.options), gesture))

    def cues(self) -> list[Timer | BotTurn]:
        """A bot opens a set in one go too."""
        cues = super().cues()
        return [replace(cue, seconds=0) for cue in cues] if mid_move(self.match) else cues

    def take_back(self, seat: int) -> None:
        """No gesture finishes a set that a bot has begun."""
        while self.match.seat == seat and mid_move(self.match):
            self._play(self.match.legal_actions()[0])
        super().take_back(seat)

    def take_news(self) -> list[Transition]:
        if mid_move(self.match) or not self._news:
            return []
        return [as_one(super().take_news())]


def mid_move(match: Match) -> bool:
    return bool(match.states["phase"][0] == Phase.OPEN_SET)


def _offers(state: State, options: Options) -> list[Offer]:
    """For the seat to act."""
    if state.phase == Phase.TAKE:
        top = card_name(options.deck, lowest(state.top))
        return [
            Offer(DRAW_PILE, "Draw a card", icon="draw", key="d"),
            Offer(DISCARD_PILE, f"Take the {top}", icon="take", key="t"),
        ]
    sets = (_set_offer(state, options, group) for group in range(sum(options.deck)))
    hand = list(members(state.hands[state.seat]))
    discard = Offer(DISCARD_PILE, "Discard", hand, 1, 1, icon="discard", key="x")
    return [*(offer for offer in sets if len(offer.cards) >= offer.least), discard]


def _set_offer(state: State, options: Options, group: int) -> Offer:
    cards = list(members(state.hands[state.seat] & CARDS_OF[state.deck, group]))
    is_open = has(state.sets[state.seat], group)
    label = f"{'Add to' if is_open else 'Lay'} {set_name(options, group)}"
    return Offer(SPREAD, label, cards, 1 if is_open else SET_SIZE, len(cards), group, symbol=group)


def _actions_for(state: State, options: Options, gesture: Gesture) -> list[int]:
    """The legal actions that a gesture of the seat to act stands for."""
    cards = gesture.cards
    hand = set(members(state.hands[state.seat]))
    if len(set(cards)) < len(cards) or not hand.issuperset(cards):
        raise Refusal("That card is not in your hand.")
    if state.phase == Phase.TAKE:
        if gesture.to not in (DRAW_PILE, DISCARD_PILE) or cards:
            raise Refusal("First take a card from one of the two piles.")
        return [actions.DRAW if gesture.to == DRAW_PILE else actions.TAKE]
    if gesture.to == SPREAD:
        group = _group_for(state, options, gesture)
        lay = actions.LAY_BY_ANIMAL if group < options.deck[0] else actions.LAY_BY_COLOR
        return [lay + card for card in cards]
    if gesture.to != DISCARD_PILE:
        raise Refusal("You already took a card. Now pick one to discard.")
    if len(cards) != 1:
        raise Refusal(
            "Pick just one card to discard." if cards else "First pick a card to discard."
        )
    return [actions.DISCARD + cards[0]]


def _group_for(state: State, options: Options, gesture: Gesture) -> int:
    if not gesture.cards:
        raise Refusal("First pick the cards that you want to lay down.")
    groups = range(sum(options.deck))
    sets = [_set_offer(state, options, group) for group in groups]
    shared = [group for group in groups if set(gesture.cards) <= set(sets[group].cards)]
    if gesture.choice is not None:
        if gesture.choice not in groups:
            raise Refusal(_WHAT_A_SET_IS)
        if gesture.choice not in shared:
            name = group_name(options.deck, gesture.choice)
            raise Refusal(f"Only {name} cards go in the {name} set.")
        shared = [gesture.choice]
    if not shared:
        raise Refusal(f"Those cards do not go together. {_WHAT_A_SET_IS}")
    for group in shared:
        if len(gesture.cards) >= sets[group].least:
            return group
    raise Refusal(f"A new set needs at least {SET_SIZE} cards.")


def suggestion(match: Match, action: int, viewpoint: Viewpoint) -> Suggestion:
    state, options = state_of(match), cast(Options, match.options)
    block, card = actions.ACTIONS.locate(action)
    reasons = Reasons(state, options)
    if action in (actions.DRAW, actions.TAKE):
        offer = _offers(state, options)[action == actions.TAKE]
        why = reasons.for_taking() if action == actions.TAKE else reasons.for_drawing()
        return Suggestion(offer.label, Gesture(offer.to), why)
    name = card_name(options.deck, card)
    if block.start == actions.DISCARD:
        why = reasons.for_discarding(card)
        return Suggestion(f"Discard the {name}", Gesture(DISCARD_PILE, (card,)), why)
    group = group_of(options, card, by_color=block.start == actions.LAY_BY_COLOR)
    laid_in = set_name(options, group)
    is_open = has(state.sets[state.seat], group)
    label = f"Add the {name} to the {laid_in}" if is_open else f"Lay the {laid_in}"
    cards = (card,) if is_open else tuple(_set_offer(state, options, group).cards)
    return Suggestion(label, Gesture(SPREAD, cards, group), reasons.for_laying(group, len(cards)))
