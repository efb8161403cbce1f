"""How much of the exact gain `cardenvs exploit` finds against three bots."""

from pathlib import Path

from benchmarks.calibration import exact, selfplay
from benchmarks.calibration.race import FOLDER, SEED
from benchmarks.liars_dice import GAME
from benchmarks.page import publish, shown, table
from cardenvs.arena.exploitability import Exploitability
from cardenvs.cli import main

STEPS, SEARCH_GAMES = 1_000_000, 2000
TARGET = 0.9  # of the exact gain
_MIDDLING_UPDATES = 250


def middling_bot() -> Path:
    learner = selfplay.SelfPlay(selfplay.TUNED, SEED)
    for update in range(_MIDDLING_UPDATES):
        learner.improve(update / _MIDDLING_UPDATES)
    learner.export(out := FOLDER / "middling.onnx")
    return out


def attacked(strength: str, bot: str | Path) -> list[str]:
    folder = FOLDER / f"attacks-{strength}"
    flags = f"--steps {STEPS} --seeds 1 --search-games {SEARCH_GAMES} --device cpu --out {folder}"
    main(["exploit", GAME.id, str(bot), *flags.split()], standalone_mode=False)
    report = Exploitability.model_validate_json((folder / "report.json").read_bytes())

    target = exact.policy_of(exact.load(bot))[0]
    gain = exact.expected_return(None, target)
    gains = {
        attack.file: exact.expected_return(
            exact.policy_of(exact.load(folder / attack.file))[0], target
        )
        for attack in report.attacks
    }
    found = gains[report.best] / gain
    return [
        strength.capitalize(),
        *(f"{exact.win_share(each):.3f}" for each in (gain, *gains.values())),
        f"{found:.0%}" + ("" if found >= TARGET else " (missed)"),
        shown(report.searched),
        shown(report.lower_bound),
    ]


def report() -> None:
    bots = {"weak": "random", "middling": middling_bot(), "strong": FOLDER / "selfplay.onnx"}
    header = ["Bot", "Best response", "From the bot", "From scratch", "Gain found", "With search"]
    rows = [attacked(*each) for each in bots.items()]
    publish("calibration.md", "attacks", table([*header, "Reported bound"], rows))
