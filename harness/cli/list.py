"""harness list"""

from typing import Annotated

import typer


def command(game: Annotated[str | None, typer.Option(help="Only this game.")] = None) -> None:
    """List the learners and adversaries of each game."""
    from harness import registry
    from harness.text import for_terminal

    known = registry.default()
    for name in [known.game(game).name] if game else known.games:
        learners = {name: route.learner for name, route in known.learners(name).items()}
        for heading, specs in (("learners", learners), ("adversaries", known.adversaries(name))):
            print(f"{name}: {heading}")
            for spec_name, spec in sorted(specs.items()):
                print(for_terminal(f"  {spec_name:16}{spec.description}"))
    for problem in known.problems:
        typer.echo(for_terminal(f"Not loaded: {problem}"), err=True)
