"""The processes of a data-parallel run. The first owns the run, and the others follow it.

It starts the others on this machine, or joins those that `torchrun` has started.

They talk through Gloo even from GPUs. It raises an error as soon as a worker has died, where NCCL
would wait for its timeout and then abort the process, with the run unsaved.
"""

import io
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from cardenvs.core.errors import CardEnvsError
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.networks.modules import chosen_device, tune_torch
from cardenvs.learn.runs.learner import Learner, WorkerLost

_LOOPBACK = 1  # its index among the network interfaces, whatever its name


class Workers(NamedTuple):
    """One process's place among them. Every process must make the same calls in the same order."""

    rank: int = 0
    size: int = 1

    def average(self, values: Any) -> None:
        """A tensor or a NumPy array, in place."""
        if self.size > 1:
            tensor = torch.as_tensor(values)
            on_host = tensor.cpu()
            with _connected():
                dist.all_reduce(on_host)
            tensor.copy_(on_host / self.size)

    def shared(self, value: Any = None) -> Any:
        """The first worker's value."""
        box = [value]
        if self.size > 1:
            with _connected():
                dist.broadcast_object_list(box, src=0, device=torch.device("cpu"))
        return box[0]


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise WorkerLost("a worker has stopped, or cannot be reached") from error


def torchrun_workers() -> Workers | None:
    if dist.is_available() and dist.is_torchelastic_launched():
        return Workers(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
    return None


def worker_count(config: TrainConfig) -> int:
    launched = torchrun_workers()
    if launched and config.workers not in (None, launched.size):
        raise CardEnvsError(f"torchrun has started {launched.size} workers, not {config.workers}")
    wanted = launched.size if launched else config.workers
    device = chosen_device("cpu" if config.uses_kernels else config.device)
    if device.type != "cpu":
        count = wanted or 1
        here = int(os.environ["LOCAL_WORLD_SIZE"]) if launched else count
        if here > max(torch.cuda.device_count() - (_card_of(device) or 0), 1):
            raise CardEnvsError(
                f"{here} workers need a GPU each, from {device} on; give fewer, or the device cpu"
            )
    else:
        count = wanted or config.workers_worth_starting
    if count > 1 and (obstacle := _obstacle(config)):
        if wanted:
            raise CardEnvsError(f"there cannot be {count} workers: {obstacle}")
        return 1
    return count


def _card_of(device: torch.device) -> int | None:
    if device.type != "cuda":
        return None
    return torch.cuda.current_device() if device.index is None else device.index


def _obstacle(config: TrainConfig) -> str | None:
    """Why this process cannot start others and send them the config."""
    if os.name != "posix" or not dist.is_available():
        return "they need Linux or macOS, and torch.distributed"
    if dist.is_initialized():
        return "this program already uses torch.distributed"
    with suppress(AttributeError, TypeError, pickle.PicklingError):
        if b"__main__" not in pickle.dumps(_for_followers(config)):
            return None
    return "the game and the bots must come from modules that another process can import"


def _for_followers(config: TrainConfig) -> TrainConfig:
    return config.model_copy(update={"init": None, "eval_opponents": ()})


@contextmanager
def leading(learner: Learner, workers: Workers) -> Iterator[None]:
    """Inside, the others call `improve` with each progress that this worker shares."""
    with ExitStack() as stack:
        if workers.size > 1:
            store = None
            if not torchrun_workers():
                store = stack.enter_context(_started(workers.size))
            stack.enter_context(_joined(workers, store))
            state = io.BytesIO()
            torch.save(learner.state_dict(), state)
            config, card = _for_followers(learner.config), _card_of(torch.device(learner.device))
            workers.shared((type(learner), config, state.getvalue(), card))
            workers.average(torch.zeros(1))  # so the clock starts when all are ready
        yield
        with suppress(WorkerLost):  # the work is done
            workers.shared(None)


def follow_torchrun() -> None:
    workers = torchrun_workers()
    assert workers is not None
    _follow(workers)


def _follow(workers: Workers, store: Path | None = None) -> None:
    """All that a worker other than the first does."""
    with _joined(workers, store):
        build, config, state, first_card = workers.shared()
        tune_torch(config.threads)
        place = workers.rank if store else int(os.environ["LOCAL_RANK"])
        learner = build(_on_its_device(config, first_card, place), workers)
        learner.load_state_dict(torch.load(io.BytesIO(state), "cpu", weights_only=False))
        with learner.running():
            workers.average(torch.zeros(1))
            while (progress := workers.shared()) is not None:
                learner.improve(progress)


def _on_its_device(config: TrainConfig, first_card: int | None, place: int) -> TrainConfig:
    """A machine's workers take the cards from the first worker's on, and touch no other."""
    if first_card is None:
        return config.model_copy(update={"device": "cpu"}) if config.device == "auto" else config
    if (card := first_card + place) >= torch.cuda.device_count():
        raise CardEnvsError(f"each worker needs a GPU, and this machine has no cuda:{card}")
    torch.cuda.set_device(card)
    return (
        config if config.device == "auto" else config.model_copy(update={"device": f"cuda:{card}"})
    )


@contextmanager
def _joined(workers: Workers, store: Path | None) -> Iterator[None]:
    """Workers on one machine meet through a file, and then talk over loopback only."""
    environment, hook = os.environ.copy(), sys.excepthook
    if store:
        os.environ["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(_LOOPBACK)
    try:
        with _starting_patient_threads():
            dist.init_process_group(
                "gloo",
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
def _started(size: int) -> Iterator[Path]:
    """Not `multiprocessing`, which would run the user's script again in each worker."""
    processes: list[subprocess.Popen[bytes]] = []
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryDirectory(prefix="cardenvs-") as folder:
        store = Path(folder) / "store"
        try:
            for rank in range(1, size):
                words = ["-P", "-m", __name__, str(rank), str(size), str(store)]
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


def _main(rank: str, size: str, store: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    Path(store).with_suffix(f".{rank}.ready").touch()
    try:
        _follow(Workers(int(rank), int(size)), Path(store))
    except WorkerLost:
        sys.exit(1)  # the first worker says so
    except CardEnvsError as error:
        sys.exit(f"Error in worker {rank}: {error}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
