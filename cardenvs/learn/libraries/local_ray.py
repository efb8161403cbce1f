"""A Ray on this machine that contacts nothing beyond loopback."""

import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import ray
from ray._private import ray_constants


@contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """Use in place of `ray.init()`. Ray is shut down on the way out."""
    with tempfile.TemporaryDirectory(prefix="cardenvs-ray-") as home:
        # Without this file the head asks three clouds' metadata services where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "HOME": home,
            "USERPROFILE": home,
            "PYTHONUSERBASE": site.getuserbase(),  # workers still find `pip install --user`
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # pins Ray to loopback, on Linux too
        }
        # This process read the last setting when it imported Ray.
        pinned = patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False)
        with patch.dict(os.environ, settings), pinned:
            try:
                # On finding a TPU, Ray would ask Google's metadata service about it.
                ray.init("local", num_cpus=cpus, resources={"TPU": 0}, include_dashboard=False)
                yield
            finally:
                ray.shutdown()
