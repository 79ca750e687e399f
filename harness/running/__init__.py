"""Tournaments: config -> schedule -> matches in workers -> store."""
