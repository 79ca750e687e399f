"""Market files as users bring them. The prices in samples/ are made up."""

import gzip
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import harness
from harness import InputError
from harness.reading import formats, read_market

SAMPLES = Path(__file__).parent / "samples"
CLEAN = (SAMPLES / "clean.csv").read_text()
PRICES = pd.read_csv(SAMPLES / "clean.csv", index_col="Date", parse_dates=True)


def read(source, kind="prices", **options):
    return read_market(source, kind, **options).relatives


def assert_expected(table, name="expected-relatives.csv"):
    expected = pd.read_csv(SAMPLES / name, index_col="Date")
    np.testing.assert_allclose(table, expected, rtol=1e-15)
    assert table.names == tuple(expected.columns)
    assert list(map(str, table.dates)) == list(expected.index)


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "excel-german.csv",
        "newest-first-dollars.csv",
        "title-rows.csv",
        "long.csv",
        "yfinance-download.csv",
        "one-file-a-ticker",
    ],
)
def test_samples(name):
    assert_expected(read(SAMPLES / name))


def test_gaps_are_idle_and_counted():
    with pytest.warns(harness.DataNote, match=r"6 cells have no quote \(AAA, BBB, CCC\)") as told:
        table = harness.read_returns(SAMPLES / "gaps.csv", kind="prices")
    assert_expected(table, "gaps-expected-relatives.csv")
    assert told[0].filename == __file__


def test_french_library():
    table = read(SAMPLES / "french-percent.csv", "percent")
    np.testing.assert_allclose(table[0], [1.015, 0.9775, 1])
    assert list(map(str, table.dates)) == ["2023-10-01", "2023-11-01", "2023-12-01"]
    assert "first table" in table.notes[0]
    assert "1 cell has no quote (Hi)" in table.notes[1]


def fields_and_tickers():
    return pd.concat({"Open": PRICES + 1, "Close": PRICES + 2, "Adj Close": PRICES}, axis=1)


def long_table():
    long = PRICES.melt(ignore_index=False, var_name="Symbol", value_name="Close")
    return long.assign(Volume=7, Exchange="X")


TEXTS = {
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "details above": "Exported,2024-01-31,,\nAccount,12345,,\n,,,\n" + CLEAN,
    "details touching the header": "Exported,2024-01-31\nRate,0.04\n" + CLEAN,
    "a title with commas": "Prices, daily, in dollars\n" + CLEAN,
    "groups above": "Details,Values,,\n" + CLEAN,
    "units below": CLEAN.replace("CCC\n", "CCC\n,USD,USD,EUR\n"),
    "totals": CLEAN + "Total,818,163.25,10168\n",
    "source below": CLEAN + "\nSource: my broker, retrieved 2024\n",
    "remarks": PRICES.assign(Remarks=["ex dividend, 2 for 1"] + [""] * 7).to_csv(),
    "a volume": PRICES.assign(Volume=5000).to_csv(),
    "row numbers": PRICES.reset_index().to_csv(),
    "shuffled": PRICES.sample(frac=1, random_state=0).to_csv(),
    "dates last": PRICES.reset_index()[["AAA", "BBB", "CCC", "Date"]].to_csv(index=False),
    "unnamed compact dates": PRICES.rename_axis(None)[::-1].to_csv(date_format="%Y%m%d"),
    "currency codes": PRICES.map(lambda price: f"{price} EUR").to_csv(),
    "tickers over fields": fields_and_tickers().swaplevel(axis=1).to_csv(),
    "joined headings": pd.concat(
        [PRICES.add_suffix(".Adjusted"), PRICES.add_suffix(".Volume") + 5], axis=1
    ).to_csv(),
    "long, by asset": long_table().to_csv(),
}


@pytest.mark.parametrize("form", TEXTS)
def test_forms_of_text(save, form):
    assert_expected(read(save(TEXTS[form])))


def test_packed_and_typed_files(save, tmp_path):
    assert_expected(read(save(gzip.compress(CLEAN.encode()), "a.CSV.gz")))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
    assert_expected(read(tmp_path / "a.zip"))
    pl.read_csv(SAMPLES / "long.csv", try_parse_dates=True).write_parquet(tmp_path / "a.parquet")
    assert_expected(read(tmp_path / "a.parquet"))


def test_matrices(tmp_path):
    relatives = np.asarray(read(PRICES))
    np.save(tmp_path / "a.npy", relatives)
    savemat(tmp_path / "a.mat", {"data": relatives, "other": np.eye(2)})
    for name in ("a.npy", "a.mat"):
        table = read(tmp_path / name, "relatives")
        assert np.array_equal(table, relatives)
        assert table.names is table.dates is None


def test_workbook(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, factor in (("Prices", 1), ("Other", -1)):
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "My prices")
            sheet.write_row(2, 1, ["Date", *PRICES.columns])
            for row, (day, *prices) in enumerate(PRICES.itertuples(), 3):
                sheet.write_row(row, 1, [day, *prices[:2], prices[2] * (factor if row == 5 else 1)])
    assert_expected(read(path))
    assert "only the sheet 'Prices'" in read(path).notes[0]
    with pytest.raises(InputError, match=r"sheet 'Other', row 6, column 'CCC'.*negative"):
        read(path, sheet="Other")


@pytest.mark.parametrize(
    "frame",
    [
        PRICES,
        PRICES.reset_index(),
        PRICES.tz_localize("Asia/Tokyo"),
        PRICES.astype("Float64"),
        PRICES.set_axis(PRICES.index.strftime("%Y%m%d").astype(int).to_numpy())[::-1],
        PRICES.set_axis(PRICES.index.to_period("D")),
        fields_and_tickers(),
        long_table().set_index("Symbol", append=True),
        pl.read_csv(SAMPLES / "clean.csv"),
        pl.scan_csv(SAMPLES / "long.csv", try_parse_dates=True),
        pl.read_csv(SAMPLES / "clean.csv", try_parse_dates=True).with_columns(
            pl.col("Date").cast(pl.Datetime).dt.replace_time_zone("Asia/Tokyo")
        ),
    ],
)
def test_frames(frame):
    assert_expected(read(frame))


def test_every_kind_gives_the_same_relatives(save):
    changes = PRICES.pct_change()  # its first row is empty
    assert_expected(read(changes + 1, "relatives"))
    assert_expected(read(changes, "returns"))
    assert_expected(read(100 * changes, "percent"))
    signed = save((100 * changes[1:]).map(lambda change: f"{change}%").to_csv())
    assert_expected(read(signed, "percent"))
    assert_expected(read(signed, "returns"))


def test_assets_dates_and_cash(save):
    faulty = save(CLEAN.replace("19.75", "oops"))
    table = read(
        faulty, assets=["ccc", "AAA"], start="2024-01-10", end=date(2024, 1, 13), cash=True
    )
    assert table.names == ("CCC", "AAA", "cash")
    assert list(map(str, table.dates)) == ["2024-01-10", "2024-01-11", "2024-01-12"]
    assert table[0].tolist() == [1240 / 1262.5, 99.25 / 101.5, 1]
    for name in ("long.csv", "one-file-a-ticker", "yfinance-download.csv"):
        assert np.array_equal(read(SAMPLES / name, assets=["CCC", "AAA"])[1:4], table[:, :2])


def test_one_vendor_file_is_one_asset():
    table = read(SAMPLES / "one-file-a-ticker" / "AAA.csv", cash=True)
    assert table.names == ("AAA", "cash")
    assert np.array_equal(table[:, 0], read(PRICES)[:, 0])


def test_tickers_that_look_like_headings():
    for names in (["OPEN", "LOW", "T"], ["price1", "price2", "price3"], ["ID", "NAV", "DAY"]):
        assert read(PRICES.set_axis(names, axis=1)).names == tuple(names)


def test_a_ticker_named_sum_is_no_total(save):
    text = "ticker,date,close\nSUM,1/16/2024,5\nB,1/16/2024,2\nSUM,1/17/2024,10\nB,1/17/2024,3"
    assert read(save(text)).tolist() == [[2, 1.5]]


@pytest.mark.parametrize("spelling", ["aaa", "AAA.", "\uff21\uff21\uff21", "A AA"])
def test_one_ticker_in_two_spellings(save, spelling):
    long = (SAMPLES / "long.csv").read_text()
    with pytest.raises(InputError, match=r"row 5, column 'ticker': 'AAA' is spelled .* in row 2"):
        read(save(long.replace("AAA", spelling, 1)))
    assert read(save(long.replace("BBB", spelling))).names == ("AAA", spelling, "CCC")


def test_folder_with_different_calendars(save):
    save("Date,Close\n2024-01-08,10\n2024-01-10,12\n", "market/A.csv")
    save("Close,Date\n6,2024-01-10\n5,2024-01-09\n", "market/BRK.B.csv")
    table = read(save("", "market/.hidden.csv").parent)
    assert (table.names, table.tolist()) == (("A", "BRK.B"), [[1, 1], [1.2, 1.2]])


def test_bankruptcy(save):
    market = read_market(save("A,B\n10,5\n8,6\n0,6\n0,3\n,3"), "prices")
    assert market.relatives[:, 0].tolist() == [0.8, 0, 1, 1]
    assert market.quoted.tolist() == [False, True]
    assert "bankruptcy (A)" in market.relatives.notes[-1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("19.75", "-19.75", "row 4, column 'BBB': '-19.75' is a negative price"),
        ("19.75", "halted", "row 4, column 'BBB': 'halted' is not a number"),
        ("20.0", "#DIV/0!", "row 2, column 'BBB': '#DIV/0!' is not a number"),
        ("19.75", "2%", "row 4, column 'BBB': '2%' is not a price"),
        ("19.75", "0", "row 5, column 'BBB': '20.5' comes back from a price of zero"),
        ("2024-01-10", "2024-01-08", "row 4, column 'Date': .* duplicate of the date in row 2"),
        ("2024-01-10", "2024-02-30", "row 4, column 'Date': '2024-02-30' is not a date"),
        ("2024-01-10", "", "row 4, column 'Date': the empty cell is not a date"),
        ("1240.0", "1,240.0", "row 4: it has 5 cells"),
        (",21.5,1301.5", ",21", "row 9: it has 3 cells"),
        ("BBB", "AAA", "2 columns are named 'AAA'"),
        ("BBB", "", "row 2, column 3: '20.0' is in a column without a name"),
    ],
)
def test_faults_name_their_cell(save, old, new, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read(save(CLEAN.replace(old, new)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tag,A,B\n45301,10,20\n45300,11,22", "'45301' is neither a price nor a known date"),
        ("Day,A,B\n3,10,20\n2,11,22\n1,12,21", "'3' is neither"),
        ("Jour,A,B\n" + "".join(f"{i},10,20\n" for i in range(1, 6)), "'1' is neither"),
        ("Month,A,B\nMar,10,20\nFeb,11,22", "'Mar' is neither"),
        ("Q,A,B\n2024Q2,10,20\n2024Q1,11,22", "'2024Q2' is neither"),
        ("A,B,C\n10,5,1.2K\n11,6,1.3K", "'1.2K' is not a number"),
        ("7203,6758\n100.5,200\n101,202", "row 1, column 1: '7203' may be a name"),
        ("d1,A,d2,B\n2024-01-08,1,2024-01-08,5\n2024-01-09,2,2024-01-10,6", "row 3, column 'd2'"),
    ],
)
def test_what_would_be_misread_is_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


def test_a_slipped_decimal_mark_is_pointed_out(save):
    (note,) = read(save(CLEAN.replace("19.75", "1975"))).notes
    assert "row 4, column 'BBB': '1975' is 101 times the price before it" in note


def test_faults_are_found_after_rows_have_moved(save):
    newest_first = (SAMPLES / "newest-first-dollars.csv").read_text()
    with pytest.raises(InputError, match=r"row 3, column 'AAA'.*negative"):
        read(save(newest_first.replace("$104.50", "($104.50)")))
    long = (SAMPLES / "long.csv").read_text()
    with pytest.raises(InputError, match=r"row 6, column 'close'.*negative"):
        read(save(long.replace("19.5", "-19.5")), assets=["CCC", "BBB"])
    with pytest.raises(InputError, match=r"row 26, column 'date'.*duplicate of the date in row 3"):
        read(save(long + "2024-01-08,BBB,3\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "kind is required; choose from 'prices'"),
        ({"kind": "price"}, "choose from"),
        ({"kind": "prices", "assets": ["AAB"]}, "unknown asset 'AAB'"),
        ({"kind": "prices", "assets": ["AAA", "aaa"]}, "chosen twice"),
        ({"kind": "prices", "asset": ["AAA"]}, "did you mean 'assets'"),
        ({"kind": "prices", "start": "2025-01-01"}, "run from 2024-01-09 to 2024-01-17"),
        ({"kind": "prices", "end": "01/02/2024"}, "end = "),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        harness.read_returns(SAMPLES / "clean.csv", **options)


@pytest.mark.parametrize("suffix", ["csv.gz", "zip", "xlsx", "parquet", "npy", "mat", "bin"])
def test_damaged_files(save, suffix):
    with pytest.raises(InputError, match=f"a.{suffix}: "):
        read(save(b"\0\1 not what it says", f"a.{suffix}"))


def test_a_file_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 200)
    for path in (save(CLEAN), save(gzip.compress(CLEAN.encode()), "a.gz")):
        with pytest.raises(InputError, match="past the limit"):
            read(path)


@given(seed=st.integers(0, 1000), cut=st.integers(3, 19))
def test_gaps_lose_no_move_and_use_no_later_price(seed, cut):
    rng = np.random.default_rng(seed)
    prices = 50 * np.exp(rng.normal(0, 0.02, (20, 4)).cumsum(axis=0))
    prices[:, 1:][rng.random((20, 3)) < 0.3] = np.nan
    relatives = read(prices)
    quotes = [column[~np.isnan(column)] for column in prices.T]
    np.testing.assert_allclose(relatives.prod(axis=0), [q[-1] / q[0] for q in quotes])
    assert np.array_equal(read(prices[:cut]), relatives[: cut - 1])


def test_an_accent_stored_in_two_ways_is_one_ticker(save):
    long = (SAMPLES / "long.csv").read_text().replace("AAA", "e\u0301", 1).replace("AAA", "\xe9")
    assert read(save(long)).names == ("\xe9", "BBB", "CCC")
