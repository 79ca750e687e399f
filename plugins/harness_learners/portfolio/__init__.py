"""Learners of the portfolio game. In their rules g = x / (p.x): the returns over their own."""
