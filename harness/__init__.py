"""Tournaments for online learning algorithms.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.api import adversary, dataset, learner, play, start
    from harness.errors import DataUnavailable, HarnessError, InputError, MatchError, Skip
    from harness.hooks import declared_in, hookimpl
    from harness.match import Match
    from harness.parameters import Base, Dimension, Fraction, NonNegative, Positive, Whole
    from harness.reading import read_returns
    from harness.registry import load_plugin
    from harness.running.tournament import tournament
    from harness.specs import Adversary, Citation, Game, Learner, Reduction
    from harness.tables import DataNote, Table

_HOMES = {
    "api": ("adversary", "dataset", "learner", "play", "start"),
    "errors": ("DataUnavailable", "HarnessError", "InputError", "MatchError", "Skip"),
    "hooks": ("declared_in", "hookimpl"),
    "match": ("Match",),
    "parameters": ("Base", "Dimension", "Fraction", "NonNegative", "Positive", "Whole"),
    "reading": ("read_returns",),
    "registry": ("load_plugin",),
    "running.tournament": ("tournament",),
    "specs": ("Adversary", "Citation", "Game", "Learner", "Reduction"),
    "tables": ("DataNote", "Table"),
}

__all__ = [
    "Adversary",
    "Base",
    "Citation",
    "DataNote",
    "DataUnavailable",
    "Dimension",
    "Fraction",
    "Game",
    "HarnessError",
    "InputError",
    "Learner",
    "Match",
    "MatchError",
    "NonNegative",
    "Positive",
    "Reduction",
    "Skip",
    "Table",
    "Whole",
    "adversary",
    "dataset",
    "declared_in",
    "hookimpl",
    "learner",
    "load_plugin",
    "play",
    "read_returns",
    "start",
    "tournament",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"harness.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'harness' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
