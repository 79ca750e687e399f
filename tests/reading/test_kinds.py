"""A kind that the numbers contradict is refused, and a right one never is."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness import InputError
from support import returns_with_zeros


def every_kind(relatives, level):
    prices = level * np.vstack([np.ones(relatives.shape[1]), relatives]).cumprod(axis=0)
    changes = relatives - 1
    return {"prices": prices, "relatives": relatives, "returns": changes, "percent": 100 * changes}


def assert_told_apart(forms):
    for right, values in forms.items():
        np.testing.assert_allclose(harness.read_returns(values, right), forms["relatives"])
        for wrong in forms.keys() - {right}:
            with pytest.raises(InputError, match=f'not {wrong}: .* Try kind = "{right}"'):
                harness.read_returns(values, wrong)


@given(
    seed=st.integers(0, 1000),
    rounds=st.sampled_from([60, 300]),
    volatility=st.sampled_from([0.008, 0.02, 0.06]),
    level=st.sampled_from([0.9, 1, 30, 4000]),
)
def test_simulated_markets(seed, rounds, volatility, level):
    relatives = np.exp(np.random.default_rng(seed).normal(0, volatility, (rounds, 4)))
    assert_told_apart(every_kind(relatives, level))


@pytest.mark.parametrize("name", ["nyse_o", "nyse_n", "djia", "msci", "sp500", "tse"])
def test_real_markets(market, name):
    assert_told_apart(every_kind(np.asarray(market(name)), 1))


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("relatives", np.eye(2)[[0, 0, 1, 0, 1, 1] * 9]),
        ("relatives", returns_with_zeros(0, 50, 3)),
        ("relatives", [[1, 2], [1, 0.5]] * 20),
        ("relatives", [[1, 2]] * 20 + [[2, 1]] * 20),
        ("relatives", np.column_stack([np.ones(99), np.linspace(0.1, 0.5, 99)])),
        ("relatives", np.ones((9, 2))),
        ("prices", [[1, 1], [1, 2]] * 20),
        ("prices", np.full((9, 2), 7.0)),
        ("prices", [[1, 2], [1.1, 2.2]]),
        ("returns", [[0, 1], [0, -0.5]] * 20),
        ("returns", np.linspace([0.001, 0.002], [0.004, 0.003], 40)),
        ("percent", np.linspace([0.1, 0.2], [0.4, 0.3], 40)),
    ],
)
def test_unusual_data_is_let_through(kind, values):
    assert harness.read_returns(values, kind).shape == (
        len(values) - (kind == "prices"),
        len(values[0]),
    )


FORMS = every_kind(np.exp(np.random.default_rng(0).normal(0, 0.02, (60, 2))), 40)
DAYS = pd.bdate_range("2024-01-01", periods=60)
FRAME = pd.DataFrame(FORMS["relatives"], DAYS, ["A", "B"])


@pytest.mark.parametrize(
    "frame", [FRAME, pl.DataFrame({"day": DAYS.date.tolist(), **FRAME.to_dict("list")})]
)
def test_play_takes_frames(frame):
    match = harness.play("eg", frame)
    assert match.names == ("A", "B")
    assert np.array_equal(match.dates, DAYS.to_numpy())
    assert np.array_equal(match.actions, harness.play("eg", FORMS["relatives"]).actions)


def test_play_never_runs_time_backwards():
    with pytest.warns(harness.DataNote, match="order of date"):
        assert np.array_equal(harness.play("eg", FRAME[::-1]).outcomes, FRAME)
    with pytest.raises(InputError, match="out of order"):
        harness.play("eg", FRAME.sample(frac=1, random_state=0))
    with pytest.raises(InputError, match="2024-01-01 has more than one row"):
        harness.play("eg", FRAME.iloc[[0, 0, 1]])


@pytest.mark.parametrize("kind", ["prices", "returns", "percent"])
def test_play_refuses_a_frame_of_another_kind(kind):
    with pytest.raises(InputError, match=f'read_returns.data, kind="{kind}"'):
        harness.play("eg", pd.DataFrame(FORMS[kind][:8]))


def test_play_takes_tables_and_arrays_at_their_word():
    assert harness.play("eg", harness.Table(FORMS["prices"])).played == 61
    assert harness.play("eg", 40 * FORMS["relatives"]).played == 60


def test_play_explains_a_gap():
    with pytest.raises(InputError, match=r"round 3: .*'B' is NaN; harness\.read_returns"):
        harness.play("eg", FRAME.assign(B=FRAME["B"].mask(DAYS[2] == DAYS)))


def test_the_dates_say_how_small_a_move_in_percent_can_be():
    changes = np.random.default_rng(0).normal(0, 1, (60, 2))
    minutes = pd.DataFrame(0.03 * changes, pd.date_range("2024-01-08", periods=60, freq="min"))
    assert len(harness.read_returns(minutes, "percent")) == 60
    months = pd.DataFrame(0.1 * changes, pd.date_range("2020-01-01", periods=60, freq="MS"))
    with pytest.raises(InputError, match='Try kind = "returns"'):
        harness.read_returns(months, "percent")
