"""`harness next`, and a tournament on a file."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import harness
from harness.cli import build_app
from harness.reading import read_market
from support import run_command

EXAMPLES = Path(__file__).parents[2] / "examples"
PRICES = EXAMPLES / "prices.csv"


def next_weights(learner, path, *options, form="json"):
    arguments = ["next", learner, str(path), "--kind", "prices", "--format", form, *options]
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if form == "json" else result


@pytest.mark.parametrize("learner", ["eg", "ons", "pae-dons", "olmar"])
def test_next_is_the_next_action_of_a_longer_match(learner):
    relatives = read_market(PRICES, "prices").relatives
    match = harness.play(learner, relatives)
    advice = next_weights(learner, PRICES, "--end", str(relatives.dates[99]), "--horizon", "260")
    assert (advice["rounds"], advice["date"]) == (100, str(relatives.dates[99]))
    assert advice["weights"] == dict(zip(match.names, match.actions[100], strict=True))


def test_weight_without_a_quote_is_cash():
    options = "--end", "2024-01-31", "--param", "weights=[0.1, 0.2, 0.3, 0.4]"
    advice = next_weights("crp", PRICES, *options)
    assert advice["weights"] == {"ALDER": 0.1, "BIRCH": 0.2, "CEDAR": 0.3, "DAMSON": 0, "cash": 0.4}
    assert advice["horizon"] == advice["rounds"] + 1
    weights = next_weights("crp", PRICES, "--end", "2024-01-31", "--cash")["weights"]
    assert (weights["DAMSON"], weights["cash"]) == (0, 0.4)


def test_an_asset_is_quoted_from_its_first_price(tmp_path):
    (tmp_path / "a.csv").write_text("A,B\n10,\n11,20\n")
    assert next_weights("crp", tmp_path / "a.csv")["weights"] == {"A": 0.5, "B": 0.5}


def test_names_stay_text(tmp_path):
    (tmp_path / "a.csv").write_text('=SUM(A1),"B, \x1b[2J"\n10,20\n11,21\n')
    result = next_weights("crp", tmp_path / "a.csv", form="csv")
    rows = list(csv.reader(result.stdout.splitlines()))
    assert rows == [["asset", "weight"], ["'=SUM(A1)", "0.5"], ["B, \\x1b[2J", "0.5"]]
    assert "horizon of 2" in result.stderr
    assert "\x1b" not in next_weights("crp", tmp_path / "a.csv", form="table").stdout


def test_a_horizon_that_has_passed_is_bad_input():
    result = run_command("next", "eg", PRICES, "--kind", "prices", "--horizon", "260")
    assert result.returncode == 2
    assert "the coming round is number 261" in result.stderr


def test_tournament_on_a_file(tmp_path):
    harness.tournament(EXAMPLES / "market.toml", out=tmp_path, workers=1, report=False)
    rows = pd.read_csv(tmp_path / "summary.csv", index_col="learner")
    assert (rows["status"] == "ok").all()
    assert rows["notes"].str.contains("19 cells have no quote").all()
    np.testing.assert_allclose(rows["wealth"], np.exp(-rows["loss"]))
    assert list(rows.index[rows["hindsight"]].sort_values()) == ["best-asset", "best-crp"]

    relatives = read_market(PRICES, "prices", start="2024-02-01", cash=True).relatives
    assert rows["wealth"]["best-asset"] == pytest.approx(relatives.prod(axis=0).max() / 1.001)
    best = harness.learner("crp", weights=harness.play("crp", relatives).best.action)
    assert rows["loss"]["best-crp"] == pytest.approx(harness.play(best, relatives, fee=0.001).loss)
