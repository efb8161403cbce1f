"""What a person is asked, and told on asking for help."""

from typing import cast

from rich.text import Text

from cardenvs.engine.match import Match
from cardenvs.games.zoomout import actions
from cardenvs.games.zoomout.calls import SHOUT_PENALTY, STUNT_PENALTY_HAND
from cardenvs.games.zoomout.cards import RANK_NAMES, RANKS, TRAIT_NAMES
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.state import Phase
from cardenvs.games.zoomout.text.names import (
    EFFECT_WORDS,
    INVENTED_STUNT,
    any_trait,
    card,
    race_rank,
    trait,
)
from cardenvs.games.zoomout.text.position import state_of
from cardenvs.games.zoomout.vocabulary import Effect, invented_rule
from cardenvs.views.protocols import Choice, Question
from cardenvs.views.wording import People, text

_LOWEST_NUMBER = int(RANK_NAMES[0])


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
            wanted = any_trait(state.to_match).plain
            hint = f"Match {wanted} with a card from your hand. Draw only if you cannot."
            return Question(Text(prompt), choices, hint)
        case Phase.RACE:
            rank = race_rank(state.race_step)
            prompt_text = text("Quick! The race needs the ", rank, ". Will you play yours?")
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
            heading = f"{word.capitalize()}: {EFFECT_WORDS[effect]}"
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
