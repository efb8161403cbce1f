"""ZOOMout in words: a `TextView`."""

from typing import cast

from rich.text import Text

from cardenvs.core.state import LEFT
from cardenvs.engine.match import Match
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout.calls import SHOUT_PENALTY, STUNT_PENALTY_HAND
from cardenvs.games.zoomout.cards import CARD_NAMES, RACE_ORDER, RANK_NAMES, RANKS, TRAIT_NAMES
from cardenvs.games.zoomout.names import INVENTED_STUNT, any_of, card, pattern_name, trait
from cardenvs.games.zoomout.narration import narrate
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.rounds import HAND_SIZE, MAX_TURNS
from cardenvs.games.zoomout.state import EventKind, Phase
from cardenvs.games.zoomout.view import race_holding, race_needs, state_of, table_view, wanted
from cardenvs.games.zoomout.vocabulary import Effect, invented_rule
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.tabletop.scene import Scene
from cardenvs.views.view import table_text
from cardenvs.views.wording import People, counted, row, text

__all__ = ["card_names", "how_to_play", "just_dealt", "narrate", "question", "rules", "table"]

_LOWEST_NUMBER = int(RANK_NAMES[0])
_STRIPS = "New rules are drawn from a pile, and the table lists those in force."
_INVENTIONS = (
    "To make up a rule, pick a rank or the Wild, and what such a card does from then on: skip the "
    "next player, reverse the order of play, swap (every hand moves to the left), or make its "
    "player whistle, which is a stunt."
)


def table(match: Match, viewer: int | None, names: list[str]) -> Text:
    view = table_view(match, viewer, names)
    zany = [text("On ", any_of(rule.triggers), ": ", rule.text) for rule in view.scene.rules]
    rows = [row("" if place else "Rules", *rule.split(" ")) for place, rule in enumerate(zany)]
    if view.in_play:
        rows += _piles(view.scene, cast(Options, match.options))
    return table_text(view, card, rows)


def _piles(scene: Scene, options: Options) -> list[Text]:
    way = "to the left (down the list)" if scene.direction == LEFT else "to the right (up the list)"
    lines = [
        row("Play goes", way),
        row("Draw pile", counted(scene.draw_count, "card")),
        row("Top card", card(cast(int, scene.top))),
    ]
    if scene.wanted:
        lines.append(row("To match", any_of(scene.wanted)))
    if rank := race_needs(scene):
        or_wild = ", or a Wild" if options.wild_in_race else ""
        lines.append(row("Race needs", text("any ", any_of([rank]), or_wild)))
    return lines


def card_names(options: Options) -> list[str]:
    return list(CARD_NAMES)


def just_dealt(match: Match) -> bool:
    return any(event.kind is EventKind.DEALT for event in match.events)


def how_to_play(options: Options) -> list[str]:
    paragraphs = [
        "Play all your cards to win a round. Win the most rounds to win the game.",
        "Play a card with the same color, number or letter as the top card. If you have none, "
        "draw. A Wild goes on anything, and you say what comes next.",
        "A ZOOM goes on anything too, and starts a race: everyone hurries to play Z, OO, M, and "
        "then 10 down to 2, in any color.",
        "The end of a race or a round brings a new rule for everyone. The table lists them all.",
    ]
    if not options.manual_calls:
        return [*paragraphs, 'With one card left you shout "ZOOMout!". That is done for you.']
    return [
        *paragraphs,
        f'Shout "ZOOMout!" when you play down to one card, or you may have to draw {SHOUT_PENALTY}.'
        f" Miss a stunt, and you may have to fill your hand to {STUNT_PENALTY_HAND}. You can catch"
        " the others forgetting too!",
    ]


def rules(options: Options) -> list[str]:
    """In full, for a reader who has only the text to play from."""
    wild_in_race = "may stand in for any card" if options.wild_in_race else "cannot be played"
    starting = counted(options.starting_rules, "rule")
    return [
        f"A game has {counted(options.rounds, 'round')}. The first to have no cards wins a round, "
        "and whoever wins the most rounds wins the game. A tie is shared.",
        "The deck has 60 cards. Each rank (2 to 10, Z, OO and M) comes once in red, yellow, green "
        "and blue. There is a second red Z, yellow Z, green OO and blue M, and there are 2 Wilds "
        f"and 6 ZOOMs. Each round starts with {HAND_SIZE} cards in every hand and one face up. The "
        "player after the dealer starts.",
        "On your turn, play a card with the rank or the color of the top card, or a Wild, or a "
        "ZOOM. You may draw only if no card of yours has that rank or color. A drawn card that "
        "can be played is played at once. After a Wild, you name the one rank or color that "
        "comes next. After an OO, everyone passes their 3s, 5s, 7s and 9s to the right.",
        "A ZOOM starts a race for a Z, an OO, an M and then 10 down to 2, in any colors. The "
        "holders of the next card are asked in a random order, and each plays it or holds it "
        f"back. A Wild {wild_in_race} in a race. When nobody plays the next card, whoever played "
        "last earns a new rule, and the player after them goes on. If nobody plays a Z, the "
        "ZOOM's player earns the rule, and names a number and a color to match.",
        "A round's winner earns a new rule too, and picks the next dealer. "
        + (_STRIPS if options.rules else _INVENTIONS)
        + (f" The game starts with {starting} in force." if options.starting_rules else "")
        + " Rules hold for everybody until the game ends, but not for raced cards or a last card.",
        _calls(options),
        f"After {MAX_TURNS} turns, the smallest hand takes the round.",
    ]


def _calls(options: Options) -> str:
    duties = 'Whoever plays down to one card must shout "ZOOMout!", and a stunt must be done.'
    if not (options.manual_calls or any(options.forget)):
        return f"{duties} Both are done for you."
    return (
        f"{duties} A player who is caught without the shout draws {SHOUT_PENALTY} cards, and one "
        f"caught without a stunt draws up to {STUNT_PENALTY_HAND}. A wrong catch costs nothing."
    )


def question(match: Match, names: list[str]) -> Question:
    state, people = state_of(match), People(names, match.seat)
    choices = [_choice(match, people, action) for action in match.legal_actions()]
    match Phase(state.phase):
        case Phase.TURN:
            prompt = "Which card will you play?"
            if len(choices) == 1 and choices[0].action == actions.DRAW:
                prompt = "You have no match, so you must draw."
            elif choices[-1].action == actions.DRAW:
                prompt = "You have no match. Play a special card, or keep it and draw?"
            hint = f"Match {wanted(state)} with a card from your hand. Draw only if you cannot."
            return Question(Text(prompt), choices, hint)
        case Phase.RACE:
            rank = trait(int(RACE_ORDER[state.race_step]))
            held = race_holding(state, match.seat)
            own = "yours" if held == rank.plain else f"your {held}"
            prompt_text = text("Quick! The race needs the ", rank, f". Will you play {own}?")
            return Question(prompt_text, choices, f"The race needs the {rank.plain}.")
        case Phase.WILD | Phase.OPENING_WILD:
            prompt = "A Wild! What must the next card be?"
            return Question(Text(prompt), choices, first_number=_LOWEST_NUMBER)
        case Phase.NUMBER:
            prompt = "You say what to match next. First, which number?"
            return Question(Text(prompt), choices, first_number=_LOWEST_NUMBER)
        case Phase.SUIT:
            return Question(Text("And which color?"), choices)
        case Phase.RACE_RULE | Phase.ROUND_RULE:
            prompt = "Make up a new rule! Pick what happens, and on which card."
            hint = "A rule must be new, and be about a number, a letter or the Wild."
            return Question(Text(prompt), choices, hint)
        case Phase.APPOINT:
            return Question(Text("Who deals next? The player after the dealer starts."), choices)
        case Phase.CATCH:
            prompt_text = text("Did ", people.name(state.player), " forget a shout or a stunt?")
            return Question(prompt_text, choices, default=actions.PASS)
        case _:
            return Question(Text("Anything to shout or do?"), choices, default=actions.PASS)


def _choice(match: Match, people: People, action: int) -> Choice:
    block, place = actions.ACTIONS.locate(action)
    match block.start:
        case actions.PLAY:
            return Choice(action, card(place))
        case actions.DECLARE:
            kind = "Numbers" if TRAIT_NAMES[place].isdigit() else "Letters"
            return Choice(action, trait(place), kind if place < RANKS else "Colors")
        case actions.ANNOUNCE:
            number, trigger = invented_rule(place)
            effect = Effect(number)
            word = INVENTED_STUNT if effect == Effect.STUNT else effect.name.lower()
            heading = f"{word.capitalize()}: {pattern_name(effect, match.options.players).words}"
            return Choice(action, text(word, " ", trait(trigger)), heading)
        case actions.APPOINT:
            seat = (match.seat + place) % match.options.players
            return Choice(action, people.name(seat) if place else Text("me", "bold"))
        case actions.SHOUT:
            return Choice(action, Text('shout "ZOOMout!"'))
        case actions.STUNT:
            has_strips = cast(Options, match.options).rules
            return Choice(action, Text("do the stunt" if has_strips else INVENTED_STUNT))
        case actions.CATCH:
            return Choice(action, Text("yes, catch!"))
        case actions.PASS:
            return Choice(action, Text("no, go on"))
        case _:
            return Choice(action, Text(block.name))
