"""A tournament's results in the terminal."""

from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.text import for_terminal

if TYPE_CHECKING:
    from harness.analysis.results import Results


def show(results: "Results") -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    table = Table("learner", box=box.SIMPLE_HEAD, title="Leaderboard", title_justify="left")
    for heading in ("mean rank", "worst regret", "seconds", "unfinished", "broken bounds"):
        table.add_column(heading, justify="right")
    for label, rank, worst, seconds, unfinished, broken in results.leaderboard.iter_rows():
        numbers = f"{rank:.2f}", "" if worst is None else f"{worst:,.2f}", f"{seconds:.3f}"
        table.add_row(Text(for_terminal(label)), *numbers, str(unfinished or ""), str(broken or ""))
    console.print(table)
    problems = results.summary.filter(results.summary["status"] != "ok")
    for (status, reason), rows in problems.group_by("status", "reason", maintain_order=True):
        console.print(for_terminal(f"{len(rows)} {status}: {reason}"), soft_wrap=True)
    console.print(for_terminal(f"Results are in {results.folder}"), soft_wrap=True)
