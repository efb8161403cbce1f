"""The settings, the cards, and how to play."""

from cardenvs.games.zoomout.calls import SHOUT_PENALTY, STUNT_PENALTY_HAND
from cardenvs.games.zoomout.cards import FACE_NAMES, FACES, RANKS, SUITS, WILD
from cardenvs.games.zoomout.names import EFFECT_NAMES, GOAL
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.views.tabletop.protocol import Box, Deck, Setting, Tip


def _faces(*names: str) -> list[int]:
    return [FACE_NAMES.index(name) for name in names]


BOX = Box(
    blurb="Match cards, race your friends, and make up silly rules.",
    cover=_faces("red 7", "ZOOM", "blue OO"),
    settings=(
        Setting("clock", "Races", {"off": "Relaxed, no clock", "on": "Real time"}, "off"),
        Setting(
            "calls",
            "Shouts and stunts",
            {"automatic": "Done for me", "manual": "I press the buttons"},
            "automatic",
        ),
        Setting("rounds", "Rounds", {"1": "1", "3": "3", "5": "5"}, "3"),
        Setting(
            "rules",
            "New rules",
            {"invented": "Our own", "beginner": "Easy ones", "advanced": "Hard ones"},
            "invented",
        ),
        Setting("wild_in_race", "Wilds in a race", {"no": "No", "yes": "Yes"}, "no"),
    ),
)

_LESSONS = (
    Tip(
        f"{GOAL} Match the top card's color, number or letter. No match? Draw a card.",
        _faces("red 4", "red 8", "blue 8"),
    ),
    Tip("A Wild goes on anything, and you pick what comes next.", _faces("Wild")),
    Tip(
        "A ZOOM starts a race! Anyone may play Z, then OO, then M, then 10 down to 2.",
        _faces("ZOOM", "yellow Z", "green OO"),
    ),
    Tip(
        "After an OO, everyone passes their 3s, 5s, 7s and 9s to the right.",
        _faces("blue OO", "green 3", "yellow 5"),
    ),
    Tip(
        f'Down to one card? Shout "ZOOMout!" If you forget and get caught, draw {SHOUT_PENALTY}.',
        _faces("green 2"),
    ),
    Tip(
        "Did someone forget a shout or a stunt? Press Catch before the next card is played! "
        "A wrong catch costs nothing.",
        icon="catch",
    ),
    Tip(
        "Win a race or a round, and there is a new rule for everyone. It names a card, and one of "
        "the things below. That happens whenever the card is played, except in a race.",
        _faces("blue M"),
    ),
    Tip(
        "Stunt: whoever plays the card does something silly, like a roar. If you forget and get "
        f"caught, draw until you hold {STUNT_PENALTY_HAND} cards.",
        icon="stunt",
    ),
    *(
        Tip(f"{name.short}: {name.words}.", icon=name.icon)
        for effect, name in EFFECT_NAMES.items()
        if effect != Effect.STUNT
    ),
)


_KEYS = {
    "Enter": "Play the card",
    "D": "Draw a card",
    "Z": 'Shout "ZOOMout!"',
    "S": "Do a stunt",
    "C": "Catch someone",
    "N": "Let play go on",
}


def deck(options: Options) -> Deck:
    faces = range(FACES)
    by_number = sorted(faces, key=lambda face: face % RANKS if face < WILD else face)
    return Deck(FACE_NAMES, SUITS, {"color": list(faces), "number": by_number}, _LESSONS, _KEYS)
