"""Runs a tournament from its config to its output files."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from harness.parameters import Whole, convert
from harness.running.config import read_config
from harness.running.pool import play_locally
from harness.running.provenance import provenance_of
from harness.running.records import Job
from harness.running.schedule import Schedule
from harness.running.store import Store

if TYPE_CHECKING:
    from harness.analysis.results import Results


def tournament(
    config: str | Path,
    out: str | Path = "results",
    *,
    workers: int | None = None,
    report: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> "Results":
    """Play every match of a config that `out` does not hold yet, and write the outputs there.

    `workers` defaults to one a core. `progress` is told the matches finished and their total.
    """
    workers = convert("workers", workers, Whole | None) or _cores()
    schedule = Schedule(read_config(Path(config)))
    with Store(Path(out), create=True) as store:
        store.begin_run(provenance_of(schedule), (match.fixture for match in schedule.matches))
        completed, jobs = store.completed(), {}
        for fixture, work in schedule.matches:
            if fixture.key in completed:
                continue
            if isinstance(work, Job):
                jobs[fixture.key] = work
            else:
                store.save(fixture.key, work)
        tell = progress or (lambda done, total: None)
        tell(0, len(jobs))
        with closing(play_locally(jobs, workers)) as finished:
            for done, (key, result) in enumerate(finished, 1):
                store.save(key, result)
                tell(done, len(jobs))

    from harness.analysis.results import Results

    results = Results(out)
    results.write(report=report)
    return results


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
