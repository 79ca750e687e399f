"""Supervises one worker process, and kills it when a match runs out of time.

It is a plain subprocess, not multiprocessing's: that would import the user's script again, and
cannot be started from the daemon processes of a cluster.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from typing import IO, Any, cast

from harness.running.records import Job, Result

STARTED, CHECKPOINT, FINISHED = "started", "checkpoint", "finished"
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1"
)


class Worker:
    """The process starts on first use, and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._timed_out = False

    def play(self, job: Job) -> Result:
        """Blocks. Whatever goes wrong, the result has the checkpoints that were reached."""
        points: list[dict[str, Any]] = []
        timer = threading.Timer(job.timeout, self._time_out)
        timer.daemon, self._timed_out = True, False
        try:
            self._send(job)
            while (message := self._receive())[0] != FINISHED:
                if message[0] == STARTED:
                    timer.start()
                else:
                    points.append(message[1])
            result: Result = message[1]
        except (EOFError, OSError, pickle.UnpicklingError):
            result = self._post_mortem(job)
        finally:
            timer.cancel()
        if points:
            result.rounds = points[-1]["round"]
            result.curve = {name: [p[name] for p in points] for name in points[0]} | result.curve
        return result

    def kill(self) -> None:
        """Safe from any thread."""
        if process := self._process:
            process.kill()

    def close(self) -> int:
        """Stop the process and return its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        with contextlib.suppress(OSError), process:
            process.kill()
        return process.wait()

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()

    def _post_mortem(self, job: Job) -> Result:
        status = self.close()
        if self._timed_out:
            return Result("timeout", f"stopped at the timeout of {job.timeout:g} s")
        return Result("failed", f"its worker process died with status {status}")

    def _send(self, job: Job) -> None:
        messages: list[Any] = [job]
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "harness.running.serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD,
            )
            messages.insert(0, sys.path)
        pipe = cast(IO[bytes], self._process.stdin)
        pipe.write(b"".join(map(pickle.dumps, messages)))
        pipe.flush()

    def _receive(self) -> tuple[str, Any]:
        process = cast(subprocess.Popen[bytes], self._process)
        return cast(tuple[str, Any], pickle.load(cast(IO[bytes], process.stdout)))
