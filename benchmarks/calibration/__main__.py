"""Fills docs/exploitability.md. The attacks need the bot that the race leaves.

python -m benchmarks.calibration [race] [attacks]
"""

import sys

from benchmarks.calibration import attacks, race
from cardenvs.learn.networks.modules import tune_torch


def whole_race() -> None:
    for name in race.ENTRIES:
        race.run(name)
    race.report()


def all_attacks() -> None:
    if not attacks.STRONG.exists():
        sys.exit("the attacks need the strong bot, so run the race first")
    attacks.train_middling_bot()
    for case in attacks.CASES:
        attacks.run(case)
    attacks.report()


PARTS = {"race": whole_race, "attacks": all_attacks}
if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"there is no part {min(unknown)!r}; give {' or '.join(PARTS)}")
tune_torch(threads=1)
for name, part in PARTS.items():
    if name in (sys.argv[1:] or PARTS):
        part()
