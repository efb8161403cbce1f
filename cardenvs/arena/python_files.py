"""Entrants that are Python files: `agent.py`, or `agent.py:name`."""

import hashlib
import importlib.util
import pkgutil
import re
import sys
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import is_file

_SOURCE = re.compile(r"(?P<path>.+\.py)(:(?P<name>[\w.]+))?", re.DOTALL)


class PythonFile:
    """Inside `with`, imports find the file's neighbors, and nobody else's of the same names."""

    def __init__(self, path: Path, name: str | None) -> None:
        self.path, self.name = path.absolute(), name
        self.identity = {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
        self._folder = str(self.path.parent)
        self._names = _importable_from(self.path.parent)
        self._module_name = path.stem if path.stem in self._names else "cardenvs_entrant"
        self._names.add(self._module_name)
        self._own: dict[str, ModuleType] = {}

    def __enter__(self) -> None:
        self._hidden = _take_modules(self._names | self._own.keys())
        sys.modules.update(self._own)
        sys.path.insert(0, self._folder)
        self._module_count = len(sys.modules)

    def __exit__(self, *error: object) -> None:
        if self._folder in sys.path:
            sys.path.remove(self._folder)
        own = set(self._own)
        if len(sys.modules) != self._module_count:
            own = {name for name in list(sys.modules) if name.partition(".")[0] in self._names}
        self._own = _take_modules(own)
        sys.modules.update(self._hidden)

    def load(self) -> Any:
        """Run the file, and return its class, function or object."""
        spec: Any = importlib.util.spec_from_file_location(self._module_name, self.path)
        module = sys.modules[self._module_name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        if self.name:
            found = module
            for part in self.name.split("."):
                found = getattr(found, part)
            return found
        for name in ("Bot", "act"):
            if getattr(module, name, Bot) is not Bot:  # the protocol may have been imported
                return getattr(module, name)
        raise CardEnvsError(
            f"it has no class Bot and no function act; name its bot as {self.path.name}:NAME"
        )


def python_file(source: Any) -> PythonFile | None:
    """None if the source names anything else."""
    named = _SOURCE.fullmatch(str(source)) if isinstance(source, str | PathLike) else None
    if not named:
        return None
    if not is_file(named["path"]):
        raise CardEnvsError(f"there is no file {named['path']!r:.200}")
    try:
        return PythonFile(Path(named["path"]), named["name"])
    except OSError as error:
        raise CardEnvsError(f"cannot read {printable(named['path'])}: {error.strerror}") from None


def _importable_from(folder: Path) -> set[str]:
    """Less what must stay shared: the standard library, and what was imported from here already."""
    names = {module.name for module in pkgutil.iter_modules([str(folder)])}
    for inner in folder.iterdir():  # a package needs no __init__.py, if nothing else has its name
        is_free = inner.name.isidentifier() and inner.name not in sys.modules
        if is_free and inner.is_dir() and importlib.util.find_spec(inner.name) is None:
            names.add(inner.name)

    def is_shared(name: str) -> bool:
        origin = getattr(sys.modules.get(name), "__file__", None)
        return bool(origin and Path(origin).is_relative_to(folder))

    names -= {*sys.stdlib_module_names, "__main__", "cardenvs"}
    return {name for name in names if not is_shared(name)}


def _take_modules(names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}
