"""Plays jobs on this machine's workers."""

import itertools
import queue
import threading
from collections import deque
from collections.abc import Generator, Mapping

from harness.running.records import Job, Result
from harness.running.worker import Worker

Batch = deque[tuple[str, Job]]


class _Backlog:
    """Gives each worker whole sequences, whose comparators it then computes once. When none is
    left, workers share what remains."""

    def __init__(self, jobs: Mapping[str, Job]) -> None:
        groups = itertools.groupby(jobs.items(), lambda item: (item[1].seed, item[1].horizon))
        self._waiting = deque(deque(group) for _, group in groups)
        self._taken: dict[Worker, Batch] = {}
        self._lock = threading.Lock()

    def next_for(self, worker: Worker) -> tuple[str, Job] | None:
        with self._lock:
            if not self._taken.get(worker) and self._waiting:
                self._taken[worker] = self._waiting.popleft()
            if own := self._taken.get(worker):
                return own.popleft()
            longest = max(self._taken.values(), key=len, default=None)
            return longest.pop() if longest else None

    def clear(self) -> None:
        with self._lock:
            self._waiting.clear()
            self._taken.clear()


def play_locally(jobs: Mapping[str, Job], workers: int) -> Generator[tuple[str, Result]]:
    """Yields each job's key and result as it finishes. Closing the iterator stops the workers."""
    backlog, crew = _Backlog(jobs), [Worker() for _ in range(min(workers, len(jobs)))]
    finished: queue.SimpleQueue[tuple[str, Result] | BaseException] = queue.SimpleQueue()

    def supervise(worker: Worker) -> None:
        try:
            while item := backlog.next_for(worker):
                finished.put((item[0], worker.play(item[1])))
        except BaseException as error:
            finished.put(error)
        finally:
            worker.close()

    threads = [threading.Thread(target=supervise, args=(w,), daemon=True) for w in crew]
    for thread in threads:
        thread.start()
    try:
        for _ in jobs:
            if isinstance(item := finished.get(), BaseException):
                raise item
            yield item
    finally:
        backlog.clear()
        for worker, thread in zip(crew, threads, strict=True):
            while thread.is_alive():
                worker.kill()
                thread.join(0.05)
