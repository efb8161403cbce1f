"""Train a bot to copy the moves in a dataset that `cardenvs dataset` wrote."""

import argparse
import math
from pathlib import Path

import minari
import numpy as np
import torch

import cardenvs

MINIBATCH = 256


def decisions(dataset: minari.MinariDataset) -> list[torch.Tensor]:
    """Observations, masks and actions. An episode's last observation has no action."""
    episodes = [
        (each.observations[:-1], each.infos["action_mask"][:-1], each.actions) for each in dataset
    ]
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*episodes, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="its folder")
    parser.add_argument("--network", choices=["groups", "hand", "plain"], default="groups")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--learning-rate", type=float, default=1e-2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small
    torch.manual_seed(args.seed)

    dataset = minari.MinariDataset(args.dataset / "data")
    if dataset.env_spec:
        task = dataset.env_spec.kwargs
    else:  # of replays that differ in their options
        task = {"game": dataset.storage.metadata["cardenvs"]["env"], "players": 6}
    observations, masks, actions = decisions(dataset)
    network = cardenvs.network(kind=args.network, **task)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    updates = args.epochs * math.ceil(len(actions) / MINIBATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, args.learning_rate, updates)
    for epoch in range(1, args.epochs + 1):
        copied = 0
        for rows in torch.randperm(len(actions)).split(MINIBATCH):
            logits = network(observations[rows]).masked_fill(masks[rows] == 0, -1e8)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(logits, actions[rows]).backward()
            optimizer.step()
            schedule.step()
            copied += int((logits.argmax(dim=1) == actions[rows]).sum())
        print(f"epoch {epoch}: {copied / len(actions):.1%} of {len(actions):,} moves copied")

    cardenvs.export(network, args.out, **task)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
