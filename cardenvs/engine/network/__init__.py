"""The sparse network, as kernels. It knows no game."""
