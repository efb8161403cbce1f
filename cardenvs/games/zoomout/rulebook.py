"""The whole rules in words, for a reader who has only the text to play from."""

from cardenvs.games.zoomout.calls import SHOUT_PENALTY, STUNT_PENALTY_HAND
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.rounds import HAND_SIZE, MAX_TURNS
from cardenvs.views.wording import counted


def rules(options: Options) -> list[str]:
    wild_in_race = "may stand in for any card" if options.wild_in_race else "cannot be played"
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
        + " Rules hold for everybody until the game ends, but not for raced cards or a last card.",
        _calls(options),
        f"After {MAX_TURNS} turns, the smallest hand takes the round.",
    ]


_STRIPS = "New rules are drawn from a pile, and the table lists those in force."
_INVENTIONS = (
    "To make up a rule, pick a rank or the Wild, and what such a card does from then on: skip the "
    "next player, reverse the order of play, swap (every hand moves to the left), or make its "
    "player whistle, which is a stunt."
)


def _calls(options: Options) -> str:
    duties = 'Whoever plays down to one card must shout "ZOOMout!", and a stunt must be done.'
    if not (options.manual_calls or any(options.forget)):
        return f"{duties} Both are done for you."
    return (
        f"{duties} A player who is caught without the shout draws {SHOUT_PENALTY} cards, and one "
        f"caught without a stunt draws up to {STUNT_PENALTY_HAND}. A wrong catch costs nothing."
    )
