"""Fills docs/exploitability.md. The attacks need the bot that self-play leaves.

python -m benchmarks.calibration [selfplay] [attacks] [nfsp]
"""

import sys

from benchmarks.calibration import attacks, race


def self_play() -> None:
    race.run_self_play()
    race.report("selfplay", race.SELF_PLAY, "numba", "open_spiel")


def all_attacks() -> None:
    if not attacks.STRONG.exists():
        sys.exit("the attacks need the strong bot, so run selfplay first")
    attacks.train_middling_bot()
    for case in attacks.CASES:
        attacks.run(case)
    attacks.report()


def open_spiels_nfsp() -> None:
    from benchmarks.calibration import nfsp  # only this part needs torch
    from cardenvs.learn.networks.modules import tune_torch

    tune_torch(threads=1)
    entry = race.Entry("nfsp", "NFSP, tuned", nfsp.TUNED, 300)
    race.run(nfsp.Nfsp, entry)
    race.report("nfsp", entry, "torch", "open_spiel")


PARTS = {"selfplay": self_play, "attacks": all_attacks, "nfsp": open_spiels_nfsp}
if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"there is no part {min(unknown)!r}; give {' or '.join(PARTS)}")
for name, part in PARTS.items():
    if name in (sys.argv[1:] or PARTS):
        part()
