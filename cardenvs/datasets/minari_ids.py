"""A dataset's id. Under Minari's root that is its path, and a wrong one breaks every listing."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.extras import needs_extra

with needs_extra("minari"):
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.namespace import create_namespace


def dataset_id(folder: Path) -> str:
    # Minari's own function would make this folder.
    root = Path(os.environ.get("MINARI_DATASETS_PATH", Path.home() / ".minari" / "datasets"))
    for spelled in (os.path.abspath, os.path.realpath):  # Minari follows links
        if Path(spelled(folder)).is_relative_to(spelled(root)):
            return _listed_id(root, Path(spelled(folder)).relative_to(spelled(root)))
    name = re.sub(r"[^\w-]", "_", folder.resolve().name)
    return name if re.search(r".-v\d+$", name) else f"{name}-v0"


def _listed_id(root: Path, path: Path) -> str:
    refusal = printable(f"Minari could not list a dataset in {root / path}")
    try:
        parse_dataset_id(path.as_posix())
    except (TypeError, ValueError):
        raise CardEnvsError(
            f"{refusal}. Under its root, give a path such as greedy-v0 or cards/greedy-v0: "
            "letters, digits, - and _, with a version at the end"
        ) from None
    if "data" in path.parent.parts or any((root / up / "data").exists() for up in path.parents):
        raise CardEnvsError(f"{refusal}, since it takes any folder that holds `data` for a dataset")
    return path.as_posix()


def list_namespace(dataset: str) -> None:
    if namespace := parse_dataset_id(dataset)[0]:
        with suppress(ValueError):  # it is listed already
            create_namespace(namespace)
