"""All that a program can be written against. Run this to record a name that is new on purpose."""

import inspect
import pkgutil
from pathlib import Path

import cardenvs
from cardenvs.cli import main
from cardenvs.table.web.app import create_app
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.lobby import Lobby

LIST = Path(__file__).parent / "public_names.txt"
# What the functions return, and what the manual names beside them.
FURTHER = [
    "cardenvs.arena.report:Report",
    "cardenvs.bots.files.bot:ExportedBot",
    "cardenvs.bots.search.search_bot:SearchBot",
    "cardenvs.engine.batch:Batch",
    "cardenvs.engine.batch:Step",
    "cardenvs.core.game:Game",
    "cardenvs.core.game:Kernels",
    "cardenvs.engine.match:Match",
]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def described(name, thing):
    if not inspect.isclass(thing):
        yield f"{name}{signature(thing)}" if inspect.isfunction(thing) else name
        return
    yield name
    ours = [each for each in thing.__mro__[::-1] if each.__module__.startswith("cardenvs")]
    members = {
        k: v for each in ours for k, v in (inspect.get_annotations(each) | vars(each)).items()
    }
    for member, value in sorted(members.items()):
        if not member.startswith("_") and member != "model_config":
            yield from described(f"{name}.{member}", value if inspect.isfunction(value) else None)


def public_names():
    for name in cardenvs.__all__:
        yield from described(f"cardenvs.{name}", getattr(cardenvs, name))
    for name in FURTHER:
        yield from described(name.partition(":")[2], pkgutil.resolve_name(name))
    for game in cardenvs.games.GAMES:
        yield f"{game.id}: {', '.join(game.options.model_fields)}"
    for name, command in sorted(main.commands.items()):
        yield " ".join(["cardenvs", name, *(flag for each in command.params for flag in each.opts)])
    for route in create_app(Lobby(BotRegistry([]))).routes:
        yield " ".join([*sorted(getattr(route, "methods", [])), route.path])


if __name__ == "__main__":
    LIST.write_text("\n".join(public_names()) + "\n", encoding="utf-8")
