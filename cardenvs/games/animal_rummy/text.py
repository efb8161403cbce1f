"""Animal Rummy in words: a `TextView`."""

from functools import partial
from typing import cast

from rich.text import Text

from cardenvs.core.bits import has, lowest
from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy.cards import CARDS, card_name
from cardenvs.games.animal_rummy.narration import witnessed
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rulebook import rules
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import EventKind, Phase, State
from cardenvs.games.animal_rummy.view import card, group_of, set_name, state_of, table_view
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.view import table_text
from cardenvs.views.wording import People, colored, counted, row, text

__all__ = ["card_names", "how_to_play", "just_dealt", "narrate", "question", "rules", "table"]


def table(match: Match, viewer: int | None, names: list[str]) -> Text:
    view, options = table_view(match, viewer, names), cast(Options, match.options)
    top = view.scene.top
    rows = [
        row("Rules", f"A set is {SET_SIZE} or more cards of one animal, or of one color"),
        row("Draw pile", counted(view.scene.draw_count, "card")),
        row("Top discard", "just taken" if top is None else card(options, top)),
    ]
    return table_text(view, partial(card, options), rows if view.in_play else [])


def narrate(
    options: Options, events: list[Event], viewer: int | None, names: list[str]
) -> list[Text]:
    return [seen.line for seen in witnessed(options, events, People(names, viewer))]


def card_names(options: Options) -> list[str]:
    return [card_name(options.deck, number) for number in range(CARDS)]


def just_dealt(match: Match) -> bool:
    return any(event.kind is EventKind.DEALT for event in match.events)


def how_to_play(options: Options) -> list[str]:
    return [
        "Empty your hand before anyone else, and you win.",
        "Start your turn by drawing a new card, or by taking the top discard.",
        f"Have {SET_SIZE} cards of one animal, or of one color? You may lay them down as a set, "
        "one card at a time. Later you can add more cards to your own sets.",
        "Finish your turn by discarding one card.",
    ]


def question(match: Match, names: list[str]) -> Question:
    state, options = state_of(match), cast(Options, match.options)
    if state.phase == Phase.TAKE:
        top = card(options, lowest(state.top))
        choices = [
            Choice(actions.DRAW, Text("draw a new card"), aliases=("deck", "pile")),
            Choice(actions.TAKE, text("take the ", top), aliases=(f"discard pile {top}",)),
        ]
        return Question(Text("Which card do you want?"), choices, "Get a card first.")
    choices = [_choice(state, options, action) for action in match.legal_actions()]
    if state.phase == Phase.OPEN_SET:
        opening = set_name(options, lowest(state.opening))
        prompt = text("Your ", colored(opening), f" needs {counted(state.owed, 'more card')}.")
        return Question(prompt, choices, f"Finish your {opening} first.")
    # Discards stay first, so that they keep the order and the numbers of the hand.
    choices.sort(key=lambda choice: choice.heading)
    can_lay = any(choice.heading for choice in choices)
    prompt = Text(("Lay a card down, or discard" if can_lay else "Discard") + " to end your turn.")
    hint = f"Use a card from your hand. A new set needs {SET_SIZE} of one animal or one color."
    return Question(prompt, choices, hint)


def _choice(state: State, options: Options, action: int) -> Choice:
    block, number = actions.ACTIONS.locate(action)
    if block.start == actions.DISCARD:
        return Choice(action, text("discard ", card(options, number)))
    by_color = block.start == actions.LAY_BY_COLOR
    label = text("lay ", card(options, number), " by color" if by_color else " by animal")
    if state.phase == Phase.OPEN_SET:
        return Choice(action, label)
    group = group_of(options, number, by_color)
    purpose = "Add to your" if has(state.sets[state.seat], group) else "Start your"
    return Choice(action, label, f"{purpose} {set_name(options, group)}")
