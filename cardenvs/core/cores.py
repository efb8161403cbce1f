"""How much of the machine this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CONTROL_GROUP = Path("/sys/fs/cgroup")  # inside a container, its own
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # v2 and v1


def usable_cores() -> int:
    """A scheduler such as Slurm, or a container's quota, may allow fewer than the machine has."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min(cores, _quota() or cores)


def _quota() -> int | None:
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no limit is "max", or -1
            words = b" ".join((_CONTROL_GROUP / name).read_bytes() for name in names).split()
            allowed, period = map(int, words)
            if allowed > 0 and period > 0:
                return math.ceil(allowed / period)
    return None
