"""Learners of the square-loss and log-loss games."""
