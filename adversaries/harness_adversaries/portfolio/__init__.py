"""Adversaries of the portfolio game."""
