"""Rewrite the games' tables and the reference from the code: python docs/generate_tables.py."""

import inspect
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import cardenvs
from cardenvs.core.game import Game
from cardenvs.core.layout import Layout
from cardenvs.games import BUILT_IN_GAMES, animal_rummy, zoomout
from cardenvs.games.animal_rummy import cards as rummy_cards
from cardenvs.games.zoomout import cards as zoomout_cards
from cardenvs.games.zoomout.rule_files import BUILT_IN, read_strips
from cardenvs.games.zoomout.vocabulary import Effect

DOCS = Path(__file__).parent
_MARKED = re.compile(r"<!-- generated: ([\w ]+) -->\n.*?<!-- end -->", re.DOTALL)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _span(start: int, stop: int) -> str:
    return str(start) if stop == start + 1 else f"{start}-{stop - 1}"


def _numbered(names: Iterable[str], start: int = 0) -> str:
    return ", ".join(f"{number} `{name}`" for number, name in enumerate(names, start))


def _options(game: Game) -> str:
    fields = game.options.model_fields.items()
    rows = [(f"`{name}`", f"`{field.default}`", field.description) for name, field in fields]
    return _table(("Option", "Default", "Meaning"), rows)


def _actions(game: Game) -> str:
    rows = [(_span(b.start, b.start + b.count), b.name, b.meaning) for b in game.actions.blocks]
    return f"`Discrete({game.actions.size})`\n\n{_table(('Actions', 'Name', 'Meaning'), rows)}"


def _fields(layout: Layout, offset: int = 0) -> str:
    rows = [
        (
            _span(offset + field.start, offset + field.stop),
            f"`{field.name}`",
            " x ".join(map(str, field.shape)) or 1,
            field.high,
            field.meaning,
        )
        for field in layout.fields.values()
    ]
    table = _table(("Entries", "Field", "Shape", "Largest", "Meaning"), rows)
    return f"{layout.size} `int8` entries.\n\n{table}"


def _features(game: Game) -> str:
    features = game.sparse_features
    parts = [
        (_span(start, start + part.most * part.size), part.name, part.most, part.size)
        for part, (start, _) in zip(features.layout.parts, features.slots, strict=True)
    ]
    rows = [
        (
            _span(feature.start, feature.start + math.prod(feature.sizes)),
            f"`{feature.name}`",
            ", ".join(f"{name} {size}" for name, size in feature.ranges),
            feature.meaning,
        )
        for feature in features.layout.features
    ]
    return "\n\n".join(
        [
            f"Their hash is `{features.layout.hash}`.",
            _table(("Entries", "Part", "Most items", "Most features each"), parts),
            _table(("Numbers", "Feature", "Ranges", "Meaning"), rows),
        ]
    )


def _game_tables(game: Game, numbering: list[tuple[str, str]]) -> dict[str, str]:
    return {
        "options": _options(game),
        "numbering": _table(("What", "Numbers"), numbering),
        "actions": _actions(game),
        "observation": _fields(game.observation),
        "hidden": _fields(game.hidden, game.observation.size),
    }


def _zoomout_numbering() -> list[tuple[str, str]]:
    cards = zoomout_cards
    specials = _numbered(cards.FACE_NAMES[cards.WILD :], cards.WILD)
    copies = _numbered(cards.CARD_NAMES[cards.FACES :], cards.FACES)
    traits = f"The ranks, then {_numbered(cards.TRAIT_NAMES[cards.RANKS :], cards.RANKS)}"
    return [
        ("Ranks", _numbered(cards.RANK_NAMES)),
        ("Suits", _numbered(cards.SUIT_NAMES)),
        ("Faces", f"`{cards.RANKS} * suit + rank`, then {specials}"),
        ("Cards", f"The faces, then the further copies: {copies}"),
        ("Declarations and triggers", traits),
        ("Effects", _numbered(effect.name.lower() for effect in Effect)),
    ]


def _rummy_numbering() -> list[tuple[str, str]]:
    animals, colors = animal_rummy.GAME.options.model_fields["deck"].default
    default_colors = _numbered(rummy_cards.COLOR_NAMES[:colors], animals)
    return [
        ("Animals", _numbered(rummy_cards.ANIMAL_NAMES)),
        ("Colors", _numbered(rummy_cards.COLOR_NAMES)),
        ("Cards", f"`colors * animal + color`; in the default deck, `{colors} * animal + color`"),
        ("Groups", f"The deck's animals, then its colors; in the default deck, {default_colors}"),
    ]


def _strips(name: str) -> str:
    strips = [
        f"`{strip.effect}` on `{strip.trigger}`" + (f" ({strip.stunt})" if strip.stunt else "")
        for strip in read_strips(name)
    ]
    return f"- `{name}` has {', '.join(strips)}."


def _entry(name: str) -> str:
    function = getattr(cardenvs, name)
    summary = (inspect.getdoc(function) or "").partition("\n\n")[0]
    if not summary:
        raise ValueError(f"cardenvs.{name} has no docstring")
    parameters = inspect.signature(function).parameters.values()
    signature = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return f"**`{name}`**`{signature}`<br>\n{summary}"


def _functions() -> str:
    names = [name for name in cardenvs.__all__ if inspect.isfunction(getattr(cardenvs, name))]
    return "\n\n".join(map(_entry, sorted(names)))


def _filled(page: str, tables: dict[str, str]) -> str:
    if missing := tables.keys() - set(_MARKED.findall(page)):
        raise ValueError(f"a page has no markers for {', '.join(sorted(missing))}")
    return _MARKED.sub(lambda m: f"<!-- generated: {m[1]} -->\n{tables[m[1]]}\n<!-- end -->", page)


def stale_pages(folder: Path = DOCS) -> dict[Path, str]:
    """The pages whose tables are out of date, each with the text that it should have."""
    strips = {"strips": "\n".join(_strips(name) for name in BUILT_IN if name != "training")}
    pages = {
        folder / "zoomout.md": _game_tables(zoomout.GAME, _zoomout_numbering()) | strips,
        folder / "animal-rummy.md": _game_tables(animal_rummy.GAME, _rummy_numbering()),
        folder / "features.md": {game.name: _features(game) for game in BUILT_IN_GAMES},
        folder / "reference.md": {"functions": _functions()},
    }
    fresh = {path: _filled(path.read_text("utf-8"), tables) for path, tables in pages.items()}
    return {path: text for path, text in fresh.items() if text != path.read_text("utf-8")}


if __name__ == "__main__":
    for path, text in stale_pages().items():
        path.write_text(text, "utf-8")
        print(f"updated {path.name}")
