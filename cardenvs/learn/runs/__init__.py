"""What every training run has: a budget, checkpoints, logs and a way to stop."""
