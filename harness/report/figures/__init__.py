"""Every figure of a report. Each module here yields those of one topic."""

from typing import TYPE_CHECKING

from harness.report.figure import Figure
from harness.report.figures import betting, differences, markets, regret, wall_clock
from harness.report.figures.source import Source
from harness.text import file_stems

if TYPE_CHECKING:
    from harness.analysis.results import Results


def figures_of(results: "Results", reference: str | None = None) -> dict[str, Figure]:
    """By a name that suits a file. Differences are first shown from `reference`, or the leader."""
    if results.leaderboard.is_empty():
        return {}
    source = Source(results, reference)
    topics = regret, wall_clock, differences, markets, betting
    figures = [figure for topic in topics for figure in topic.figures(source)]
    names = file_stems(f"{f.section} {f.subject} {f.variant}" for f in figures)
    return dict(zip(names, figures, strict=True))
