"""Runs `python ARGUMENTS...` on one thread, and prints the CPU seconds of all its processes."""

import contextlib
import os
import subprocess
import sys
import time

import psutil

POLL_SECONDS = 0.5


def main() -> None:
    # Nobody waits for Ray's processes, so the kernel's total for a child would leave them out.
    process = psutil.Popen(
        [sys.executable, *sys.argv[1:]], env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    used = {}
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                times = each.cpu_times()
                used[each.pid] = times.user + times.system
        time.sleep(POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, sys.argv[1:])
    print(sum(used.values()))


if __name__ == "__main__":
    main()
