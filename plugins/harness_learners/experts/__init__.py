"""Learners of the experts game."""
