"""The user's own market."""

from datetime import date
from pathlib import Path

from harness import Adversary, Table
from harness.reading import DecimalMark, Kind, read_market


def market_file(
    path: Path,
    kind: Kind,
    assets: list[str | int] | None = None,
    start: date | None = None,
    end: date | None = None,
    cash: bool = False,
    day_first: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Table:
    """Your own prices, relatives, returns or percent, from a file or a folder of one an asset."""
    market = read_market(
        path,
        kind,
        assets=assets,
        start=start,
        end=end,
        cash=cash,
        day_first=day_first,
        decimal=decimal,
        sheet=sheet,
    )
    return market.relatives


ADVERSARY = Adversary.from_data(market_file, name="file")
