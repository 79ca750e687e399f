"""Timing, and printing times."""

import subprocess
import sys
import time


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best(work, budget=1.0):
    """The least of as many calls as fit in the budget, and of at least one."""
    times = [seconds(work)]
    while sum(times) < budget:
        times.append(seconds(work))
    return min(times)


def warm_best(work, budget=1.0):
    work()
    return best(work, budget)


def command_seconds(*arguments, **options):
    """A whole `harness` process."""
    command = [sys.executable, "-m", "harness", *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True, **options))


def shown(duration):
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
    unit, length = next((pair for pair in units if duration >= pair[1]), ("ns", 1e-9))
    value = duration / length
    return f"{value:.1f} {unit}" if value < 10 else f"{value:,.0f} {unit}"
