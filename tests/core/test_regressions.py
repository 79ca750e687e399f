"""The comparison behind `benchmarks/regressions.py`."""

import math
import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/regressions.py"))


def results(times, regrets):
    params = [["'portfolio/eg'", "'portfolio/ons'"]]
    rows = {"players.Learners.time_play": times, "players.Learners.track_regret": regrets}
    document = {
        "result_columns": ["result", "params", "version"],
        "results": {name: [values, params] for name, values in rows.items()},
    }
    return SCRIPT["values_in"](document)


def problems(times, regrets):
    return list(SCRIPT["problems"](results([1.0, 1.0], [5.0, math.inf]), results(times, regrets)))


def test_noise_passes():
    assert problems([1.3, 0.4], [5.0 + 1e-12, math.inf]) == []


def test_a_twofold_slowdown_is_caught():
    [problem] = problems([1.0, 2.0], [5.0, math.inf])
    assert problem.startswith("players.Learners.time_play(portfolio/ons) grew 2.00 times")


def test_any_change_in_regret_is_caught():
    assert len(problems([1.0, 1.0], [4.9999, 7.0])) == 2
    assert len(problems([1.0, 1.0], [math.nan, math.inf])) == 1


def test_a_failed_benchmark_is_caught():
    assert len(problems(None, [5.0, None])) == 3
