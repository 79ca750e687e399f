"""Helpers that several test modules share."""

import subprocess
import sys

import numpy as np


def returns_with_zeros(seed, horizon, dimension):
    """Uniform returns, about a third of them zero, with no row all zero."""
    rng = np.random.default_rng(seed)
    returns = rng.random((horizon, dimension)) * (rng.random((horizon, dimension)) > 1 / 3)
    returns[np.arange(horizon), rng.integers(dimension, size=horizon)] += 0.1
    return returns


def run_command(*arguments, **options):
    """Run `harness` in a new process."""
    command = [sys.executable, "-m", "harness", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
