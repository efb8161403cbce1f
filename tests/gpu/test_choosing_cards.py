"""Which cards a run takes, and how it sizes its updates for them. Torch's cards are mocked."""

from unittest import mock

import pytest
import torch

from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners import workers
from cardenvs.learn.networks.modules import chosen_device
from tests.refusals import refused

GAME = "animal_rummy"


@pytest.fixture
def cards(monkeypatch):
    """Four of them. It gives the calls that choose one or allocate on one, in order."""
    calls = mock.Mock()
    for name, value in {"is_available": True, "device_count": 4, "current_device": 0}.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    monkeypatch.setattr(torch.cuda, "set_device", calls.set_device)
    monkeypatch.setattr(torch, "ones", calls.ones)
    return calls


@pytest.mark.parametrize("kind", [RuntimeError, torch.cuda.DeferredCudaCallError])
def test_auto_passes_over_a_card_that_torch_has_no_code_for(cards, kind):
    def ones(size, device):
        if device != "cpu":
            raise kind("CUDA error: no kernel image is available\nfor debugging...")
        return torch.zeros(size)

    cards.ones.side_effect = ones
    assert chosen_device("auto").type == "cpu"
    with refused("no kernel image"):
        chosen_device("cuda")


def test_workers_count_the_cards_from_the_one_that_is_named(cards):
    config = TrainConfig.of(GAME, device="cuda:2", workers=2)
    assert workers.worker_count(config) == 2
    with refused("3 workers need a GPU each, from cuda:2 on"):
        workers.worker_count(config.model_copy(update={"workers": 3}))


@pytest.mark.parametrize(
    ("device", "first", "card", "taken"),
    [("cuda:1", 1, 3, "cuda:3"), ("cuda", 0, 2, "cuda:2"), ("auto", 0, 2, "auto")],
)
def test_a_follower_touches_only_its_own_card(cards, device, first, card, taken, monkeypatch):
    def build(config, group):
        chosen_device(config.device)
        raise InterruptedError(config.device)

    for name, value in {"RANK": 6, "LOCAL_RANK": 2, "WORLD_SIZE": 8}.items():
        monkeypatch.setenv(name, str(value))
    config = TrainConfig.of(GAME, device=device, network="groups")
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "test")
    monkeypatch.setattr(workers.dist, "init_process_group", joined := mock.Mock())
    monkeypatch.setattr(workers, "tune_torch", mock.Mock())
    monkeypatch.setattr(workers.Workers, "shared", lambda _: (build, config, b"", first))
    with pytest.raises(InterruptedError, match=taken):
        workers.follow_torchrun()
    assert cards.mock_calls[0] == mock.call.set_device(card)
    assert {call.kwargs["device"] for call in cards.ones.call_args_list} <= {"cuda", taken}
    assert joined.call_args.args == ("gloo",)


def test_a_dead_worker_is_noticed_from_a_card(monkeypatch):
    """A meta tensor stands for one on a card. Gloo gets a copy, and raises if a worker has died."""

    def all_reduce(tensor):
        assert tensor.is_cpu
        raise RuntimeError("Connection closed by peer")

    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: torch.zeros(tensor.shape))
    monkeypatch.setattr(workers.dist, "all_reduce", all_reduce)
    with refused("a worker has stopped"):
        workers.Workers(0, 2).average(torch.zeros(3, device="meta"))


def sizes(games_on_gpu, **keywords):
    config = TrainConfig.of(GAME, **keywords).completed(2, games_on_gpu)
    return config.num_envs * config.rollout_steps, config.minibatch_size, config.learned_share


@pytest.mark.parametrize("network", ["sparse", "groups"])
def test_a_gpus_update_grows_only_as_far_as_the_budget_allows(network):
    for budget in ({"steps": 200_000}, {"steps": 10_000_000}, {"minutes": 1}):
        assert sizes(True, network=network, **budget)[0] <= 1.25 * sizes(False, network=network)[0]
    assert sizes(True, network=network, steps=10**6) == sizes(False, network=network, steps=10**6)
    assert 900 < 10**8 / sizes(True, network=network, steps=10**8)[0] < 1100
    assert sizes(True, network=network, steps=10**10)[1] == 2 * 32_768
