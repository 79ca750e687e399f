"""Kernels that learners, adversaries and games share. Any plugin may import them."""
