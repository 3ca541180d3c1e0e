"""Whether a table's columns are stocks. They are taken to be only if all the signs agree."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from .names import FIELDS, listed, plain

TICKER = re.compile(r"\^?([A-Z]{1,5}\d*|\d+)([ .=/_-][A-Z]{1,4})*( [A-Z][a-z]+)?")
ODD_SHARE = 0.1  # of the columns, or of the dates, may break a rule


def doubt(dates: pl.Series, numbers: pl.DataFrame, names: Sequence[str]) -> str | None:
    """Why the columns of `numbers` may not be one stock each, if there is a reason."""
    rows = numbers.with_columns(date=dates).unique().sort("date")
    if len(rows) > (1 + ODD_SHARE) * dates.n_unique():
        return "the dates repeat"
    if fields := _fields(names):
        return f"{listed(fields)} would describe a stock, not name one"
    cell, tickers = pl.exclude("date"), are_tickers(names)
    values = rows.select(pl.when(cell.is_finite() & (cell > -99) & (cell != 0)).then(cell))
    values, known = values.select(c for c in values if c.count() > 1), cell.drop_nulls()
    if values.is_empty():
        return None  # too little to judge, or to use
    sizes, moves, signed, codes = (
        values.select(measure).to_numpy()[0]
        for measure in (
            known.abs().median(),
            known.abs().log().diff().abs().quantile(0.5, "lower"),
            (known < 0).sum() > ODD_SHARE * known.len(),
            known.diff().is_in([0.0, 1.0]).all() & (not tickers and values.width > 1),
        )
    )
    usual = np.quantile(np.nan_to_num(sizes), 0.5, method="lower")
    volumes = sizes > np.where(moves > 0.1, 100, 1e5) * usual  # or market values, which jump less
    jumpy = (moves > 0.2) & (not tickers)
    if np.mean(signed | codes | volumes | jumpy) <= ODD_SHARE:  # like prices
        pairs = combinations(values, 2) if not tickers and values.width <= 12 else ()
        tied = any(_tied(*pair) for pair in pairs)
        return "some are so close that they could be prices of one stock" if tied else None
    like_returns = usual < 25 and np.mean((sizes > 10 * usual) | codes) <= ODD_SHARE
    return None if like_returns else "they are neither all like prices nor all like returns"


def _tied(one: pl.Series, other: pl.Series) -> bool:
    """Two stocks drift apart. The gap between a high and a low stays small, and keeps closing."""
    gap, move = (logs.log().drop_nulls().to_numpy() for logs in (one / other, one / one.shift()))
    if len(gap) < 2 or not len(move):
        return False
    small = np.median(np.abs(gap)) < 4 * np.median(np.abs(move))
    return bool(small and gap.var() <= np.mean(np.diff(gap) ** 2))


def are_tickers(names: Sequence[str]) -> bool:
    """Whether the names are shaped like tickers, of which a few, such as LOW, may be words."""
    shaped = sum(bool(TICKER.fullmatch(name)) for name in names)
    return shaped >= 0.9 * len(names) and not _fields(names)


def _fields(names: Sequence[str]) -> list[str]:
    """The names that are fields. A short one could be a ticker, so it needs company."""
    known, whole = [name for name in names if plain(name) in FIELDS], set(names)
    stems = {name: re.split(r"[ _.](?=\w\w)", name)[0] for name in names}  # AAA_pb, beside AAA
    fields = known + [name for name, stem in stems.items() if stem != name and stem in whole]
    many = len(fields) >= max(2, len(names) / 4)
    return fields if many else [name for name in known if len(plain(name)) > 5]
