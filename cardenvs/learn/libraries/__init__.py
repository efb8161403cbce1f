"""Adapters for Stable-Baselines3, TorchRL, Tianshou and RLlib."""
