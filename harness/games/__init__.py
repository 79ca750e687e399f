"""The built-in games, registered like any other plugin's."""

from harness import Game, declared_in, hookimpl


@hookimpl
def harness_games() -> list[Game]:
    return declared_in(__name__, Game)
