"""Runs the same kernels on NVIDIA GPUs, one thread a game, in the memory of torch tensors."""
