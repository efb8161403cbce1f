"""How much of the exact gain `cardenvs exploit` finds against three bots."""

import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks.calibration import exact, selfplay
from benchmarks.calibration.race import FOLDER, SEED
from benchmarks.liars_dice import GAME
from benchmarks.page import publish, shown, table
from cardenvs.arena.exploitability import Exploitability
from cardenvs.cli import main

SEARCH_GAMES = 2000
MIDDLING, STRONG = FOLDER / "middling.onnx", FOLDER / "selfplay.onnx"
_MIDDLING_UPDATES = 250


class Case(NamedTuple):
    strength: str
    bot: str | Path
    millions: int  # of decisions, for each attacker

    @property
    def folder(self) -> Path:
        return FOLDER / f"attacks-{self.strength.lower()}-{self.millions}"


CASES = [
    Case("Weak", "random", 1),
    Case("Middling", MIDDLING, 1),
    Case("Strong", STRONG, 1),
    Case("Strong", STRONG, 6),
]


def train_middling_bot() -> None:
    learner = selfplay.SelfPlay(selfplay.TUNED, SEED)
    for update in range(_MIDDLING_UPDATES):
        learner.improve(update / _MIDDLING_UPDATES)
    learner.write_sampling_bot(MIDDLING)


def run(case: Case) -> None:
    shutil.rmtree(case.folder, ignore_errors=True)  # its attacks were on an earlier run's bot
    flags = f"--steps {case.millions * 10**6} --seeds 1 --search-games {SEARCH_GAMES} --device cpu"
    words = ["exploit", GAME.id, str(case.bot), "--out", str(case.folder), *flags.split()]
    main(words, standalone_mode=False)


def row(case: Case) -> list[str]:
    def policy(bot: str | Path) -> exact.Policy:
        return exact.policy_of(exact.load(bot))[0]

    found = Exploitability.model_validate_json((case.folder / "report.json").read_bytes())
    target = policy(case.bot)
    best = exact.expected_return(None, target)
    gains = {
        attack.file: exact.expected_return(policy(case.folder / attack.file), target)
        for attack in found.attacks
    }
    part = gains[found.best] / best
    return [
        case.strength,
        f"{case.millions} M",
        *(f"{exact.win_share(gain):.4f}" for gain in (best, *gains.values())),
        f"{part:.0%}",
        shown(found.searched),
        shown(found.lower_bound),
    ]


def report() -> None:
    header = ["Bot", "Decisions", "Best response", "From the bot", "From scratch", "Gain found"]
    header += ["With search", "Reported bound"]
    publish("exploitability.md", "attacks", table(header, map(row, CASES)))
