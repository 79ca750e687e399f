"""Adversaries of the linear-log-loss game."""
