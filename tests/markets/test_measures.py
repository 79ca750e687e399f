import math
import statistics

import pandas as pd
import pytest

import harness
from harness.games.portfolio.measures import periods_in_a_year

FIRST_ASSET = harness.learner("crp", weights=[1, 0])


def test_by_hand():
    match = harness.play("crp", [[0.6, 1], [1.5, 0.5], [1.5, 1.5]], periods_per_year=6)
    spread = statistics.stdev([-0.2, 0, 0.5])
    assert match.measures == pytest.approx(
        {
            "wealth": 1.2,
            "annual_yield": 0.44,
            "volatility": math.sqrt(6) * spread,
            "sharpe": math.sqrt(6) * 0.1 / spread,
            "max_drawdown": 0.2,  # a loss in the first round counts
            "calmar": 2.2,
            "turnover": (0.125 + 0.25) / 2,
        }
    )


def test_olmar_on_djia(market):
    measures = harness.play("olmar", market("djia")).measures
    expected = {
        "wealth": 2.537231784,
        "annual_yield": 0.58848727,
        "volatility": 0.51239716,
        "max_drawdown": 0.36847355,
        "turnover": 0.65010380,
    }
    assert {name: measures[name] for name in expected} == pytest.approx(expected, abs=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ([[1.01, 1]] * 7, {"sharpe": None, "max_drawdown": 0, "calmar": None, "turnover": 0}),
        ([[1.01, 1]], {"wealth": 1.01, "volatility": None, "sharpe": None, "turnover": None}),
        ([[2, 1], [0, 1], [1, 1]], {"wealth": 0, "annual_yield": -1, "max_drawdown": 1}),
        ([[1e200, 1]] * 3, {"wealth": math.inf, "max_drawdown": 0}),
    ],
)
def test_extremes(outcomes, expected):
    measures = harness.play(FIRST_ASSET, outcomes).measures
    assert {name: measures[name] for name in expected} == pytest.approx(expected)


def test_only_data_is_measured():
    assert harness.play("crp", "kt-ratio", horizon=5).measures == {}


@pytest.mark.parametrize("count", [7, 300])
@pytest.mark.parametrize(
    ("frequency", "periods"),
    [("B", 252), ("D", 365), ("W", 52), ("ME", 12), ("QE", 4), ("6MS", 2), ("3D", 121.75)],
)
def test_periods_come_from_the_dates(frequency, periods, count):
    dates = pd.date_range("1950-01-03", periods=count, freq=frequency).to_numpy()
    assert periods_in_a_year(dates) == periods


@pytest.mark.parametrize(("frequency", "periods"), [("h", 24 * 365), ("bh", 8 * 252)])
def test_periods_within_a_day(frequency, periods):
    dates = pd.date_range("2024-01-01", periods=240, freq=frequency).to_numpy()
    assert periods_in_a_year(dates) == periods


def test_the_setting_overrides_the_dates():
    frame = pd.DataFrame([[1.1, 1], [1, 1]], pd.to_datetime(["2024-01-31", "2024-02-29"]))
    assert harness.play(FIRST_ASSET, frame).measures["annual_yield"] == pytest.approx(1.1**6 - 1)
    measures = harness.play(FIRST_ASSET, frame, periods_per_year=2).measures
    assert measures["annual_yield"] == pytest.approx(0.1)
