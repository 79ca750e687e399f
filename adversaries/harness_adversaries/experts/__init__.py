"""Adversaries of the experts game."""
