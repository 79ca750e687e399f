"""A rerun plays what is new or changed, and nothing else."""

import math
import os
import sqlite3

import pytest

import harness
from tournament_support import by_label, config, lines_in, write, write_tilted

COMPILED = """
import numba
import harness
from harness.compiled import CompiledLearner, kernel
from library.tilt import WEIGHT, weight


class Fixed(CompiledLearner):
    @kernel
    def predict(self, context, out):
        out[0], out[1] = WEIGHT, 1 - WEIGHT


@numba.njit(cache=True)
def cached_weight():
    return weight()


class OwnCache:
    def predict(self):
        return [cached_weight(), 1 - cached_weight()]

    def update(self, outcome):
        pass


@harness.hookimpl
def harness_learners():
    return [harness.Learner.from_class(c, name=c.__name__) for c in (Fixed, OwnCache)]
"""
HELPER = "import numba\nWEIGHT = {0}\n@numba.njit\ndef weight():\n    return {0}\n"

FROM_FILE = """
from pathlib import Path
import numpy as np
import harness

def beside():
    return np.loadtxt(Path(__file__).with_name("rounds.txt"))

@harness.hookimpl
def harness_adversaries():
    return [harness.Adversary.from_data(beside, name="beside")]
"""


def run(path):
    """The rows by label, and how many matches were played."""
    totals = []
    options = {"workers": 1, "report": False, "progress": lambda _, total: totals.append(total)}
    return by_label(harness.tournament(path, path.parent / "out", **options)), totals[0]


def test_a_helper_edited_within_the_same_second_gives_fresh_results(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    write(tmp_path / "mine.py", COMPILED)
    options = 'plugins = ["mine.py"]\nhorizons = [10]'
    path = config(tmp_path, ["Fixed", "OwnCache", "crp"], ["single"], options)
    for weight, expected in ((0.25, 3), (0.75, 2), (0.25, 0)):
        helper = write(tmp_path / "library" / "tilt.py", HELPER.format(weight))
        os.utime(helper, (1e9, 1e9))
        rows, played = run(path)
        assert played == expected
        for label in ("Fixed", "OwnCache"):
            assert rows[label]["loss"] == pytest.approx(-10 * math.log(weight))


def test_two_folders_with_the_same_file_names_do_not_mix(tmp_path):
    for weight in (0.25, 0.5):
        write_tilted(folder := tmp_path / str(weight), weight)
        path = config(folder, ["tilted"], ["single"], 'plugins = ["tilted.py"]\nhorizons = [1]')
        assert run(path)[0]["tilted"]["loss"] == pytest.approx(-math.log(weight))


def test_only_changes_are_played_and_nothing_is_deleted(tmp_path):
    write_tilted(tmp_path)
    log, extra = tmp_path / "log", write(tmp_path / "extra.txt", "0.1")
    learners = [
        f'tilted label = "logged"\nparams = {{ log = "{log}" }}',
        'pae label = "pae"\nparams.base = { name = "tilted", params.extra = "extra.txt" }',
        "eg",
    ]
    options = 'plugins = ["tilted.py"]\nhorizons = [10]'
    assert run(config(tmp_path, learners, ["single"], options))[1] == 3

    extra.write_text("0.2")
    learners[2] = "eg params = { eta = 0.5 }"
    rows, played = run(config(tmp_path, learners, ["single"], options))
    assert (played, lines_in(log)) == (2, 1)
    assert set(rows) == {"logged", "pae", "eg(eta=0.5)"}
    assert rows["pae"]["loss"] == pytest.approx(-10 * math.log(0.45))
    with sqlite3.connect(tmp_path / "out" / "results.sqlite") as database:
        assert database.execute("SELECT count(*) FROM results").fetchone() == (5,)


def test_data_is_judged_by_its_contents_and_a_failure_is_retried(tmp_path):
    write(tmp_path / "data.py", FROM_FILE)
    path = config(tmp_path, ["crp"], ["beside"], 'plugins = ["data.py"]')
    assert run(path)[0]["crp"]["status"] == "failed"
    for gain in (3, 5):
        write(tmp_path / "rounds.txt", f"1 {gain}\n1 1\n")
        assert run(path)[0]["crp"]["loss"] == pytest.approx(-math.log((1 + gain) / 2))


def test_a_plugin_edited_during_a_run_is_not_stored_as_the_old_one(tmp_path, with_faulty):
    write_tilted(tmp_path)
    with_faulty(tmp_path)
    learners = ['faulty params = { fault = "segfault" }', "tilted"]
    path = config(
        tmp_path, learners, ["single"], 'plugins = ["tilted.py", "faulty.py"]\nhorizons = [30]'
    )

    def edit(done, total):
        if not done:
            write_tilted(tmp_path, 0.75)

    results = harness.tournament(path, tmp_path / "out", workers=1, report=False, progress=edit)
    assert "was edited since" in by_label(results)["tilted"]["reason"]
    write_tilted(tmp_path, 0.25)
    assert run(path)[0]["tilted"]["loss"] == pytest.approx(-30 * math.log(0.25))
