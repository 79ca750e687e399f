"""The built-in adversaries: worst cases, stochastic sources and data, in a folder for each game."""

from harness import Adversary, declared_in, hookimpl


@hookimpl
def harness_adversaries() -> list[Adversary]:
    return declared_in(__name__, Adversary)
