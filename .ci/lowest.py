"""Prints what the quick tests need, with each package at the lowest version that we accept."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
LEFT_OUT = {"cuda"}  # it needs a newer llvmlite than the core does


def requirements(listed: list[str]) -> Iterator[str]:
    for each in listed:
        if own := re.fullmatch(r"cardenvs\[(.*)\]", each):
            for extra in sorted(set(own[1].split(",")) - LEFT_OUT):
                yield from requirements(PROJECT["optional-dependencies"][extra])
        elif each.startswith("pytest"):  # a tool, which no user has to share
            yield each
        else:
            yield re.sub(r">=([^,]+).*", r"==\1", each)


print(*requirements([*PROJECT["dependencies"], "cardenvs[train,web,dev]"]), sep="\n")
