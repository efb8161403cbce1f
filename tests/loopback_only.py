"""Runs a Python module where only loopback exists, since Ray and `torchrun` may call out.

It gets a process namespace too, so the kernel ends whatever it leaves running.
"""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def unshare_command():
    cause = "unshare is not installed"
    if shutil.which("unshare"):
        for command in (UNSHARE, [*UNSHARE, "--map-root-user"]):
            tried = subprocess.run([*command, "true"], capture_output=True, text=True)
            if tried.returncode == 0:
                return command
            cause = tried.stderr.strip()
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"this runs only in a network namespace, and none can be made: {cause}")


def run_confined(folder, *arguments, python=sys.executable):
    """Runs `python *arguments`, with `folder` for its home and Ray's files, and checks it."""
    command = [*unshare_command(), python, "-m", __name__, *map(str, arguments)]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("RAY_") and not name.lower().endswith("_proxy")
    }
    settings = inherited | {"HOME": str(folder), "RAY_TMPDIR": str(folder)}
    done = subprocess.run(
        command, cwd=ROOT, env=settings, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unroutable_attempts():
    """The kernel's count, which covers every process in the namespace and Ray's C++ too."""
    names, values = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    count = int(values[names.index("OutNoRoutes")])
    if (ipv6 := Path("/proc/net/snmp6")).exists():
        count += int(dict(map(str.split, ipv6.read_text().splitlines()))["Ip6OutNoRoutes"])
    return count


def main():
    assert os.getpid() == 1, "start this through run_confined"
    with socket.socket() as probe:
        # Loopback is still down, so this shows that the count works.
        probe.connect_ex(("127.0.0.1", 9))
        assert unroutable_attempts() == 1
        fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    subprocess.run([sys.executable, *sys.argv[1:]], check=True)
    assert unroutable_attempts() == 1, "something tried to reach an address beyond loopback"


if __name__ == "__main__":
    main()
