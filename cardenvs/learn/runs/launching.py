"""Starts a run's other workers on this machine, or joins those that `torchrun` has started."""

import io
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from cardenvs.core.errors import CardEnvsError
from cardenvs.learn.networks.modules import tune_torch
from cardenvs.learn.runs.learner import Learner, Task
from cardenvs.learn.runs.workers import WorkerLost, Workers

_LOOPBACK = 1  # its index among the network interfaces, whatever its name


def torchrun_workers() -> Workers | None:
    if dist.is_available() and dist.is_torchelastic_launched():
        return Workers(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
    return None


def obstacle_to_workers(*needed: Any) -> str | None:
    """Why this process cannot start others and send them these objects."""
    if os.name != "posix" or not dist.is_available():
        return "they need Linux or macOS, and torch.distributed"
    if dist.is_initialized():
        return "this program already uses torch.distributed"
    try:
        if b"__main__" not in pickle.dumps(needed):
            return None
    except (AttributeError, TypeError, pickle.PicklingError):
        pass
    return "the game and the bots must come from modules that another process can import"


@contextmanager
def leading(build: Callable[[Task], Learner], task: Task, learner: Learner) -> Iterator[None]:
    """Inside, the others call `improve` with each progress that this worker shares."""
    workers = task.workers
    with ExitStack() as stack:
        if workers.size > 1:
            store = None if torchrun_workers() else stack.enter_context(_started(task))
            stack.enter_context(_joined(workers, task.device.type, store))
            state = io.BytesIO()
            torch.save(learner.state_dict(), state)
            workers.shared((build, task, state.getvalue(), torch.get_num_threads()))
            workers.average(torch.zeros(1))  # so the clock starts when all are ready
        yield
        with suppress(WorkerLost):  # the work is done
            workers.shared(None)


def follow(workers: Workers, device_type: str, store: Path | None = None) -> None:
    """All that a worker other than the first does."""
    with _joined(workers, device_type, store):
        build, task, state, threads = workers.shared()
        tune_torch(threads)
        card = workers.rank if store else int(os.environ["LOCAL_RANK"])
        device, games_device = (_own(each, card) for each in (task.device, task.games_device))
        learner = build(task._replace(workers=workers, device=device, games_device=games_device))
        learner.load_state_dict(torch.load(io.BytesIO(state), "cpu", weights_only=True))
        workers.average(torch.zeros(1))
        while (progress := workers.shared()) is not None:
            learner.improve(progress)


def _own(device: torch.device, card: int) -> torch.device:
    if device.type != "cuda":
        return device
    torch.cuda.set_device(card)
    return torch.device("cuda", card)


@contextmanager
def _joined(workers: Workers, device_type: str, store: Path | None) -> Iterator[None]:
    """Workers on one machine meet through a file, and then talk over loopback only."""
    environment, hook = os.environ.copy(), sys.excepthook
    if store:
        loopback = socket.if_indextoname(_LOOPBACK)
        os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    try:
        with _starting_patient_threads():
            dist.init_process_group(
                "cpu:gloo,cuda:nccl" if device_type == "cuda" else "gloo",
                # Not a file:// address, in which torch does not decode a space or an accent.
                store=dist.FileStore(str(store), workers.size) if store else None,  # type: ignore[attr-defined]
                rank=workers.rank,
                world_size=workers.size,
            )
        yield
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        sys.excepthook = hook  # torch's own would put a rank before every later error


@contextmanager
def _starting_patient_threads() -> Iterator[None]:
    """Threads started in here do not interrupt a busy one when they wake.

    With a worker on every core, Gloo's would otherwise make each exchange four times as slow.
    """
    is_ordinary = sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER
    with ExitStack() as stack:
        with suppress(OSError):  # a sandbox may forbid it
            if is_ordinary:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


@contextmanager
def _started(task: Task) -> Iterator[Path]:
    """Not `multiprocessing`, which would run the user's script again in each worker."""
    size, processes = task.workers.size, list[subprocess.Popen[bytes]]()
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryDirectory(prefix="cardenvs-") as folder:
        store = Path(folder) / "store"
        try:
            for rank in range(1, size):
                words = ["-P", "-m", __name__, str(rank), str(size), task.device.type, str(store)]
                # In a session of its own it misses Ctrl-C, which the first worker handles for all.
                process = subprocess.Popen(
                    [sys.executable, *words],
                    stdin=subprocess.PIPE,
                    env=environment,
                    start_new_session=True,
                )
                processes.append(process)
            # Torch would wait half an hour for a worker that has died on its way here.
            while len(list(store.parent.glob("*.ready"))) < len(processes):
                if any(process.poll() is not None for process in processes):
                    raise WorkerLost("a worker has stopped before the run began")
                time.sleep(0.05)
            yield store
        finally:
            for process in processes:
                process.kill()
                process.communicate()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(rank: str, size: str, device_type: str, store: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    Path(store).with_suffix(f".{rank}.ready").touch()
    try:
        follow(Workers(int(rank), int(size)), device_type, Path(store))
    except WorkerLost:
        sys.exit(1)  # the first worker says so
    except CardEnvsError as error:
        sys.exit(f"Error in worker {rank}: {error}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
