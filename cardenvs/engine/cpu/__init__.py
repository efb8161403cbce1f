"""Turns kernels into machine code for the CPU, with Numba, and keeps the result on disk."""
