"""Entrants that are Python code: `agent.py`, `agent.py:name` or `module:name`."""

import hashlib
import importlib.util
import pkgutil
import re
import sys
import warnings
from importlib.machinery import PathFinder
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import as_path, is_file
from cardenvs.core.streams import output_to_stderr

_SOURCE = re.compile(r"(?P<path>.+\.py)(:(?P<name>[\w.]+))?", re.DOTALL)
_IMPORTABLE = re.compile(r"[\w.]{2,}:[\w.]+")  # not a Windows drive


class PythonFile:
    """Inside `with`, imports find the file's neighbors, and nobody else's of the same names."""

    def __init__(self, path: Path, name: str | None) -> None:
        # As for a script, the neighbors of a link are those of its target.
        self.path = target if (target := path.resolve()).suffix == ".py" else path.absolute()
        self.name, self.identity = name, _identity(path, name)
        self._folder = str(self.path.parent)
        self._names = _importable_from(self.path.parent)
        self._module_name = self.path.stem if self.path.stem in self._names else "cardenvs_entrant"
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
    if is_importable(source):
        module, _, name = source.partition(":")
        if module in {*sys.stdlib_module_names, "test"} and is_file(f"{module}.py"):
            source = f"{module}.py:{name}"  # an import would find Python's own module
    named = _SOURCE.fullmatch(str(source)) if isinstance(source, str | PathLike) else None
    if not named:
        return None
    if not is_file(named["path"]):
        raise CardEnvsError(f"there is no file {named['path']!r:.200}")
    try:
        return PythonFile(as_path(named["path"]), named["name"])
    except OSError as error:
        raise CardEnvsError(f"cannot read {printable(named['path'])}: {error.strerror}") from None


def is_python_source(source: Any) -> bool:
    return is_importable(source) or python_file(source) is not None


@output_to_stderr()
def python_bot(source: Any) -> Any:
    """What a Python file or `module:name` names."""
    try:
        if file := python_file(source):
            file.__enter__()
            return file.load()
        return imported(source)
    except (Exception, SystemExit) as error:  # a user's module can raise anything
        cause = f"{type(error).__name__}: {error}"
        raise CardEnvsError(printable(f"cannot load {source}: {cause}")) from error


def is_importable(source: Any) -> bool:
    return isinstance(source, str) and bool(_IMPORTABLE.fullmatch(source)) and not is_file(source)


def imported(source: str) -> Any:
    """What `module:name` names."""
    top = re.split("[.:]", source)[0]
    own = next(filter(is_file, (f"{top}.py", f"{top}/__init__.py")), None)
    if own and (found := _origin(top)) and Path(found).resolve() != Path(own).resolve():
        clash = f"the module {top} is {found}, and not {own} in this folder"
        warnings.warn(printable(f"{clash}; to play that one, rename it"), stacklevel=1)
    return pkgutil.resolve_name(source)


def code_identity(source: Any) -> dict[str, str] | None:
    """What tells one bot in Python from another of the same name. None for any other source."""
    if file := python_file(source):
        return file.identity
    if not is_importable(source):
        return None
    found = _origin(source.partition(":")[0])
    return _identity(Path(found), source) if found and is_file(found) else {"name": source}


def _origin(module: str) -> str | None:
    """The module's file. It imports no package, since an isolated bot's code must not run here."""
    top, *inner = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    for name in inner:
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return spec.origin if spec else None


def _identity(path: Path, name: str | None) -> dict[str, str]:
    named = {"name": name} if name else {}
    return {"sha256": hashlib.sha256(path.read_bytes()).hexdigest(), **named}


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
