"""A worker process: reads pickled jobs from standard input and answers on standard output."""

import os
import pickle
import sys
from typing import Any

from harness.running import jobs
from harness.running.schedule import verdict_on
from harness.running.worker import CHECKPOINT, FINISHED, STARTED


def main() -> None:
    # The pipes move to private descriptors, out of reach of a plugin's print and input.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(kind: str, content: Any = None) -> None:
        pickle.dump((kind, content), outbox)
        outbox.flush()

    sys.path[:] = pickle.load(inbox)
    player = jobs.Player()
    while inbox.peek(1):
        job = pickle.load(inbox)
        try:
            referee = player.prepare(job)
            send(STARTED)
            result = jobs.play(job, referee, lambda point: send(CHECKPOINT, point))
        except Exception as error:
            result = verdict_on(error)
        send(FINISHED, result)


if __name__ == "__main__":
    main()
