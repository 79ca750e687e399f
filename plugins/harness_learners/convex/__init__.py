"""Learners of the convex game."""
