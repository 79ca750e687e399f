"""Times a learner in a worker, without scoring it."""

import math
import time

from harness.errors import InputError
from harness.running.jobs import prepare
from harness.running.logbook import Phase
from harness.running.records import Job, Result
from harness.running.stage import Stage
from harness.running.worker import Unfinished, Worker

_REPEATS, _REPEAT_SECONDS = 5, 0.3


def time_a_round(worker: Worker, job: Job) -> tuple[int, float] | Result:
    """The dimension and the seconds a round, or why there are none."""
    try:
        return worker.call(_best_time, job)
    except InputError as error:
        return Result("skipped", str(error))
    except Unfinished as unfinished:
        return unfinished.verdict


def _best_time(stage: Stage, job: Job) -> tuple[int, float]:
    """The best of a few matches, as many as fit in a moment."""
    best, spent = math.inf, 0.0
    for _ in range(_REPEATS):
        referee = prepare(stage, job)
        stage.logbook.enter(Phase.PLAYING, job.timeout)
        started = time.perf_counter()
        for _ in referee.steps([job.horizon]):
            best = min(best, referee.match.seconds / referee.match.played)
        if (spent := spent + time.perf_counter() - started) > _REPEAT_SECONDS:
            break
    return referee.match.rules.dimension, best
