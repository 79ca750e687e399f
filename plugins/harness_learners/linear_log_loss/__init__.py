"""Learners of the linear-log-loss game."""
