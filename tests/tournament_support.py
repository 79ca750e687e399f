"""Configs, plugin files and processes for the tests of tournaments and plugins."""

import contextlib
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from harness import cli

ROW = ("label", "adversary_label", "horizon", "seed", "status", "loss", "regret", "gap")

# `tilted` takes its weight from the module beside it, and logs its matches if given a file.
TILTED = """
import time
from pathlib import Path

import harness
from tilt import WEIGHT


class Tilted:
    def __init__(
        self, dimension, log: str = "", gate: str = "", extra: Path | None = None,
        unused: harness.Positive = 1,
    ):
        self.dimension, self.log, self.gate, self.fresh = dimension, log, gate, True
        self.weight = WEIGHT + (float(extra.read_text()) if extra else 0)

    def predict(self):
        if self.fresh and self.log:
            with open(self.log, "a") as file:
                file.write("match\\n")
        while self.gate and Path(self.gate).exists():
            time.sleep(0.02)
        self.fresh = False
        rest = (1 - self.weight) / (self.dimension - 1)
        return [self.weight] + [rest] * (self.dimension - 1)

    def update(self, outcome):
        pass


@harness.hookimpl
def harness_learners():
    return [harness.Learner.from_class(Tilted, name="tilted")]
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def write_tilted(folder, weight=0.25):
    write(folder / "tilt.py", f"WEIGHT = {weight}\n")
    return write(folder / "tilted.py", TILTED)


def config(folder, learners, adversaries, options="horizons = [50]", name="config.toml"):
    """An entry is a name, or a name and further lines after a space."""
    text = f"[tournament]\n{options}\n"
    for table, entries in (("learners", learners), ("adversaries", adversaries)):
        for entry in entries:
            entry_name, _, rest = entry.partition(" ")
            text += f'[[{table}]]\nname = "{entry_name}"\n{rest}\n'
    return write(folder / name, text)


def rows(results):
    return results.summary.select(ROW).rows()


def by_label(results):
    return {row["label"]: row for row in results.summary.iter_rows(named=True)}


def command(*arguments):
    """Run `harness` in this process, and return its exit status."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["harness", *map(str, arguments)])
        patch.setattr("warnings.formatwarning", None)
        with pytest.raises(SystemExit) as stop:
            cli.main()
    return stop.value.code


@contextlib.contextmanager
def running(*arguments, **options):
    """A Python process, which is killed on leaving."""
    line = [sys.executable, *map(str, arguments)]
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def lines_in(path):
    return len(path.read_text().splitlines()) if path.exists() else 0
