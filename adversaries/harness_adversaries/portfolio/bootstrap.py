"""The circular block bootstrap, which gives real data seeds and any horizon."""

from pathlib import Path
from typing import Any

import numpy as np

from harness import Adversary, InputError, Table, Whole
from harness.parameters import check_names
from harness.reading import Kind, read_market
from harness_adversaries.portfolio.datasets import Market, dataset


def bootstrap(
    horizon: int,
    rng: np.random.Generator,
    name: Market | None = None,
    path: Path | None = None,
    kind: Kind | None = None,
    options: dict[str, Any] | None = None,
    block: Whole = 20,
) -> Table:
    """Random runs of `block` consecutive days, of the classic market `name` or of the file `path`
    of this `kind`. `options` are the other parameters of the adversary `file`."""
    if name and not (path or kind or options):
        days = dataset(name)
    elif path and not name:
        check_names(options or (), read_market.__kwdefaults__ or (), "option")
        days = read_market(path, kind, **options or {}).relatives
    else:
        raise InputError("give either name, or path and kind")
    starts = rng.integers(len(days), size=-(-horizon // block))
    blocks, offsets = np.divmod(np.arange(horizon), block)
    return Table(days[(starts[blocks] + offsets) % len(days)], days.names, notes=days.notes)


ADVERSARY = Adversary.from_function(bootstrap, name="bootstrap")
