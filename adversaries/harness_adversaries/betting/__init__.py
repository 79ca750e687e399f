"""Adversaries of the betting game."""
