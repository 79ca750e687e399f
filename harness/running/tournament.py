"""Runs a tournament from its config to its output files."""

import contextlib
import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from harness import registry
from harness.errors import InputError
from harness.parameters import Positive, Whole, convert
from harness.running.config import read_config
from harness.running.estimate import check_memory
from harness.running.pool import Crew, Finished
from harness.running.provenance import provenance_of
from harness.running.records import Job
from harness.running.schedule import Schedule, Scheduled
from harness.running.shards import Shard
from harness.running.store import Store, cannot_write, completed_in, locked
from harness.running.watchdog import memory_limit

if TYPE_CHECKING:
    from harness.analysis.results import Results

Play = Callable[[Mapping[str, Job]], Generator[Finished]]
Progress = Callable[[int, int], None]

_SALVAGE_SECONDS = 1.0


class Plan(NamedTuple):
    """A checked config. `matches` are this shard's, by their position in the whole."""

    schedule: Schedule
    shard: Shard
    matches: dict[int, Scheduled]
    crew: Crew


@contextlib.contextmanager
def planned(
    config: Path, out: Path, workers: int | None, memory: float | None, shard: str | None
) -> Iterator[Plan]:
    """Writes nothing to `out`."""
    workers = convert("workers", workers, Whole | None) or _cores()
    limit, part = memory_limit(convert("memory", memory, Positive | None)), Shard.parse(shard)
    settings = read_config(config)
    with Crew((*registry.session_files(), *settings.options.plugins), workers, limit) as crew:
        schedule = Schedule(settings, crew, completed_in(out))
        for problem in schedule.registry.problems:
            warnings.warn(f"Not loaded: {problem}", stacklevel=4)
        yield Plan(schedule, part, part.select(schedule), crew)


def tournament(
    config: str | Path,
    out: str | Path = "results",
    *,
    workers: int | None = None,
    report: bool = True,
    memory: float | None = None,
    shard: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> "Results":
    """Play every match of a config that `out` does not hold yet, and write the outputs there.

    `workers` defaults to one a core, and `memory` is the GiB that they may hold together.
    `shard="i/n"` plays one part of n. `client` is a Dask client or a scheduler's address.
    `progress` is told the matches finished and their total.
    """
    folder = Path(out)
    with contextlib.ExitStack() as until_written:
        salvageable = False
        try:
            with contextlib.ExitStack() as until_played:
                plan = until_played.enter_context(
                    planned(Path(config), folder, workers, memory, shard)
                )
                play = until_played.enter_context(_players(plan, client, memory))
                until_written.enter_context(locked(folder))
                store = until_played.enter_context(Store(folder, create=True))
                jobs = _begin(plan, store)
                salvageable = not plan.schedule.config.options.save_rounds  # too much to write
                _play(jobs, play, store, progress or (lambda done, total: None))
        except KeyboardInterrupt:
            if salvageable:
                _salvage(folder)
            raise
        return write_outputs(folder, report)


def write_outputs(folder: Path, report: bool) -> "Results":
    from polars.exceptions import ComputeError  # which is how Parquet reports a full disk

    results = _results(folder)
    try:
        results.write(report=report)
    except (OSError, ComputeError) as error:
        raise cannot_write(folder, error) from error
    return results


def _players(
    plan: Plan, client: Any, memory: float | None
) -> contextlib.AbstractContextManager[Play]:
    if client is None:
        check_memory([match.fixture for match in plan.matches.values()], plan.crew.memory)
        return contextlib.nullcontext(plan.crew.play)
    try:
        from harness.running.cluster import on_cluster
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'regret-harness[cluster]'") from None
    return on_cluster(client, plan.schedule, plan.crew, memory)


def _begin(plan: Plan, store: Store) -> dict[str, Job]:
    """Record the run, and the verdicts that are already known. Returns what is left to play."""
    fixtures = [match.fixture for match in plan.matches.values()]
    store.begin_run(provenance_of(plan.schedule) | {"shard": plan.shard}, fixtures, plan.matches)
    completed = store.completed()
    left = {m.fixture.key: m.work for m in plan.matches.values() if m.fixture.key not in completed}
    store.save_all((key, work) for key, work in left.items() if not isinstance(work, Job))
    return {key: work for key, work in left.items() if isinstance(work, Job)}


def _play(jobs: dict[str, Job], play: Play, store: Store, progress: Progress) -> None:
    progress(done := 0, len(jobs))
    with contextlib.closing(play(jobs)) as arrivals:
        for finished in arrivals:
            store.save_all(finished)
            for _ in finished:
                progress(done := done + 1, len(jobs))


def _results(folder: Path) -> "Results":
    from harness.analysis.results import Results

    return Results(folder)


def _salvage(folder: Path) -> None:
    """After Ctrl-C, write the tables of what is finished, if they can be made in a moment."""
    ready = []

    def tabulate() -> None:
        results = _results(folder)
        if len(results.curves):
            ready.append(results)

    thread = threading.Thread(target=tabulate, daemon=True)
    thread.start()
    thread.join(_SALVAGE_SECONDS)
    for results in ready:
        results.write(report=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
