"""The headings that data vendors give to tickers, closing prices, volumes and the like."""

import re
from collections.abc import Iterable, Sequence

from harness.reading import Kind

# In order of preference. An adjusted price allows for splits and dividends.
_PRICES = (
    *("adjclose", "adjustedclose", "closeadj", "adjusted", "adjprice", "adjustedprice"),
    *("close", "closelast", "closeprice", "closingprice", "last", "lastprice", "pxlast"),
    *("price", "prices", "prc", "nav", "schlusskurs", "schluss", "kurs"),
)
_RETURNS = ("return", "returns", "ret", "relative", "relatives", "percent", "pctchange", "change")
_RANGES = ({"open", "high", "low"}, {"erster", "hoch", "tief"}, {"eröffnung", "hoch", "tief"})
NEVER_ASSETS = ("volume", "volumen", "dividends", "stocksplits", "capitalgains")
_OTHERS = (*NEVER_ASSETS, "vol", "bid", "ask")
_FIELDS = frozenset({*_PRICES, *_RETURNS, *_OTHERS}.union(*_RANGES))

TICKERS = (
    *("ticker", "symbol", "tic", "permno", "asset", "stock", "security", "instrument"),
    *("isin", "code", "id", "name", "variable"),
)


def plain(heading: str) -> str:
    return re.sub(r"[\W\d_]", "", heading.lower())


def has_values(headings: Iterable[str]) -> bool:
    return any(plain(heading) in (*_PRICES, *_RETURNS) for heading in headings)


def best(headings: Sequence[str], kind: Kind) -> str | None:
    """The heading of the numbers to read."""
    found = {plain(heading): heading for heading in reversed(headings)}
    preferred = _PRICES if kind == "prices" else (*_RETURNS, *_PRICES)
    return next((found[name] for name in preferred if name in found), None)


def describe_one_asset(headings: Sequence[str]) -> bool:
    """OPEN and LOW are also tickers, so a few such headings among many prove nothing."""
    names = [plain(heading) for heading in headings]
    has_range = any(group <= set(names) for group in _RANGES)
    mostly = 2 * sum(name in _FIELDS for name in names) > len(names)
    numbered = len(set(names)) < len(names)  # price1, price2
    return has_values(headings) and (has_range or mostly) and not numbered


def split_headers(rows: list[list[str]]) -> list[tuple[str, str]] | None:
    """Each column's field and ticker, from two rows of headings or from such as AAA.Close."""
    rows = [_spread(row) for row in rows if any(row)]
    for row in rows:
        others = [other for other in rows if other is not row and all(other)]
        if others and has_values(row) and all(plain(heading) in _FIELDS for heading in set(row)):
            for tickers in sorted(others, key=lambda other: -len(set(other))):
                pairs = list(zip(row, tickers, strict=True))
                if len(set(pairs)) == len(pairs):
                    return pairs
    joined = [_split(heading) for heading in rows[-1]] if rows else []
    found = [pair for pair in joined if pair]
    if found and len(found) == len(joined) and not describe_one_asset(rows[-1]):
        return found
    return None


def _spread(row: list[str]) -> list[str]:
    """A merged cell has its text in its first column only."""
    spread: list[str] = []
    for heading in row:
        spread.append(heading or (spread[-1] if spread else ""))
    return spread


_FIELD = r"(?P<field>adj(?:usted)?[ ._]?close|adjusted|close|open|high|low|volume|price|return)"
_JOINED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\('{_FIELD}', '(?P<ticker>.+)'\)",
        rf"\('(?P<ticker>.+)', '{_FIELD}'\)",
        rf"(?P<ticker>.+?)[ ._]{_FIELD}",
        rf"{_FIELD}[ ._](?P<ticker>.+)",
    )
]


def _split(heading: str) -> tuple[str, str] | None:
    for pattern in _JOINED:
        if match := pattern.fullmatch(heading):
            return match["field"], match["ticker"]
    return None
