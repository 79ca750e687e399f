"""Adversaries of the convex game."""
