"""Squint, its three priors on the rate, and their integrals."""
