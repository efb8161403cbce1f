"""Bots that are Python code: `agent.py`, `agent.py:name` or `module:name`."""

import hashlib
import importlib.util
import operator
import pkgutil
import re
import sys
import warnings
from importlib.machinery import ModuleSpec, PathFinder
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import as_path, is_file

_FILE = re.compile(r"(?P<path>.+\.py)(:(?P<name>[\w.]+))?", re.DOTALL)
_IMPORTABLE = re.compile(r"[\w.]{2,}:[\w.]+")  # not a Windows drive
_STAND_IN_PACKAGE = "cardenvs_entrant"


def is_python_source(source: Any) -> bool:
    return _named_file(source) is not None or _is_importable(source)


def code_identity(source: Any) -> dict[str, str] | None:
    """What tells one bot in Python from another of the same name. None for any other source."""
    if file := _named_file(source):
        return _identity(*file)
    if not _is_importable(source):
        return None
    found = _origin(source.partition(":")[0])
    return _identity(Path(found), source) if found and is_file(found) else {"name": source}


def run_python_source(source: Any) -> Any:
    """The class, function or object that it names. Only for a process that has no other bot."""
    if not (file := _named_file(source)):
        _warn_of_clash(re.split("[.:]", source)[0])
        return pkgutil.resolve_name(source)
    path, name = file
    module = _import_file(path)
    if name:
        return operator.attrgetter(name)(module)
    for usual in ("Bot", "act"):
        if getattr(module, usual, Bot) is not Bot:  # the protocol may have been imported
            return getattr(module, usual)
    raise CardEnvsError(
        f"it has no class Bot and no function act; name its bot as {path.name}:NAME"
    )


def _named_file(source: Any) -> tuple[Path, str | None] | None:
    if _is_importable(source):
        module, _, name = source.partition(":")
        if module in {*sys.stdlib_module_names, "test"} and is_file(f"{module}.py"):
            source = f"{module}.py:{name}"  # an import would find Python's own module
    named = _FILE.fullmatch(str(source)) if isinstance(source, str | PathLike) else None
    if not named:
        return None
    if not is_file(named["path"]):
        raise CardEnvsError(f"there is no file {named['path']!r:.200}")
    path = as_path(named["path"])
    # As for a script, the neighbors of a link are those of its target.
    return target if (target := path.resolve()).suffix == ".py" else path.absolute(), named["name"]


def _is_importable(source: Any) -> bool:
    return isinstance(source, str) and bool(_IMPORTABLE.fullmatch(source)) and not is_file(source)


def _import_file(path: Path) -> ModuleType:
    """It can import its neighbors as a script does, and also as a module of a package does."""
    stem, is_free = path.stem.replace(".", "_"), _is_free(path.stem, path.parent)
    package = _package_of(path.parent)
    sys.path.insert(0, str(path.parent))
    importlib.import_module(package)
    name = f"{package}.{stem}"
    if name in sys.modules:  # its package has imported it
        return sys.modules[name]
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if is_free:
        sys.modules[stem] = module  # as its neighbors and its pickles know it
    spec.loader.exec_module(module)
    return module


def _package_of(folder: Path) -> str:
    """The name under which the folder can be imported, whether or not it has an `__init__.py`."""
    top = folder
    while is_file(top.parent / "__init__.py") and top.name.isidentifier():
        top = top.parent
    name = top.name if _is_free(top.name, top.parent) else _STAND_IN_PACKAGE
    if is_file(init := top / "__init__.py"):
        spec: Any = importlib.util.spec_from_file_location(name, init)
    else:
        name = _STAND_IN_PACKAGE  # a neighbor may have the folder's name
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(top)]
    sys.meta_path.insert(0, _OneModule(spec))
    return ".".join([name, *folder.relative_to(top).parts])


class _OneModule:
    """Finds a package without making all that lies beside it importable, such as its rivals."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return self._spec if name == self._spec.name else None


def _is_free(module: str, folder: Path) -> bool:
    """Whether no module from outside the folder has this name."""
    if not module.isidentifier() or module in sys.modules or module in sys.stdlib_module_names:
        return False
    found = _origin(module)
    return not found or Path(found).resolve().is_relative_to(folder)


def _warn_of_clash(module: str) -> None:
    own = next(filter(is_file, (f"{module}.py", f"{module}/__init__.py")), None)
    if own and (found := _origin(module)) and Path(found).resolve() != Path(own).resolve():
        clash = f"the module {module} is {found}, and not {own} in this folder"
        warnings.warn(printable(f"{clash}; to play that one, rename it"), stacklevel=1)


def _origin(module: str) -> str | None:
    """The module's file. It imports no package, since a bot's code must not run in the caller."""
    top, *inner = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    for name in inner:
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return spec.origin if spec else None


def _identity(path: Path, name: str | None) -> dict[str, str]:
    try:
        code = path.read_bytes()
    except OSError as error:
        raise CardEnvsError(f"cannot read {printable(str(path))}: {error.strerror}") from None
    return {"sha256": hashlib.sha256(code).hexdigest(), **({"name": name} if name else {})}
