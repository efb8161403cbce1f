"""PPO for the sparse network, as kernels. None of it needs torch."""
