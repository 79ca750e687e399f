"""The option with which a subcommand sets the game's settings."""

from typing import Annotated

import typer

Settings = Annotated[
    list[str] | None,
    typer.Option("--setting", metavar="NAME=VALUE", help="Of the game; may be repeated."),
]
