"""Determinized Monte Carlo search: one loop, its evaluators, and the bots that use them."""
