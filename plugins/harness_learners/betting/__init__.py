"""Learners of the betting game."""
