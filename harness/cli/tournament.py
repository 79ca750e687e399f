"""harness tournament"""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli import EXIT_FAILED


def command(
    config: Annotated[Path, typer.Argument(help="The tournament's TOML file.")],
    out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results"),
    workers: Annotated[int | None, typer.Option(help="Processes; one a core by default.")] = None,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
) -> None:
    """Play every learner of a config against every adversary."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from harness.cli._leaderboard import show
    from harness.running.tournament import tournament

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Playing", total=None)
        results = tournament(
            config,
            out,
            workers=workers,
            report=report,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    show(results)
    if not results.succeeded:
        raise typer.Exit(EXIT_FAILED)
