"""Animal Rummy in words: a `TextView`."""

from functools import partial
from typing import cast

from rich.text import Text

from cardenvs.core.bits import has, lowest
from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy.cards import ANIMAL_NAMES, CARDS, COLOR_NAMES, card_name
from cardenvs.games.animal_rummy.narration import witnessed
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE, TURNS_EACH, hand_size
from cardenvs.games.animal_rummy.state import EventKind, Phase, State
from cardenvs.games.animal_rummy.view import card, group_of, set_name, state_of, table_view
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.view import table_text
from cardenvs.views.wording import People, colored, counted, listed, row, text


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


def rules(options: Options) -> list[str]:
    """In full, for a reader who has only the text to play from."""
    animals, colors = ANIMAL_NAMES[: options.deck[0]], COLOR_NAMES[: options.deck[1]]
    return [
        "The first to have no cards in hand wins, whether the last one is laid or discarded.",
        f"The deck has {CARDS} cards: each of the animals {listed(animals)}, once in each of the "
        f"colors {listed(colors)}. Everyone starts with {hand_size(options.players)} cards, and "
        "one card starts the discard pile.",
        "Start your turn by drawing the unseen top card of the draw pile, or by taking the top "
        "discard. Then lay as many cards as you can and wish. End your turn by discarding one "
        "card, which may be the one that you just got.",
        f"A set is {SET_SIZE} or more cards of one animal, or of one color. Each move lays one "
        f"card. You can start a set only with {SET_SIZE} fitting cards in hand, and must then lay "
        "that many before anything else. You may add to your own sets, and never to another "
        "player's. A laid card stays where it is.",
        "An empty draw pile is refilled by shuffling the discards under the top one. After "
        f"{TURNS_EACH} turns each, the smallest hand wins, and a tie is shared.",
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
