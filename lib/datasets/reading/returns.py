"""Each row's move since the stock's last price, and whether the stock can still be traded."""

import math

import polars as pl

from ..prices import Frequency
from .calendar import SAME_STOCK
from .options import Log
from .suspects import suspects
from .values import is_crsp, returns_from

STALE: dict[Frequency, int] = {"daily": 5, "monthly": 3}  # dates running without a move


def with_returns(rows: pl.DataFrame, frequency: Frequency, log: Log) -> pl.DataFrame:
    """Add the columns of `Prices.table`."""
    source, listed = returns_from(rows), SAME_STOCK.fill_null(False)
    move, gap = pl.col("return"), listed & (pl.col("period").diff() > 1)
    if source != "return":
        move = pl.when(listed).then(pl.col(source) / pl.col(source).shift() - 1)
    elif not is_crsp(log):  # CRSP's return runs from its last price, and others' from the eve
        gap = listed & pl.col("after_hole")
    if source == "price":
        log.notes.append("The prices are not labelled as adjusted for splits and dividends.")
    rows = _with_dollar_volume(rows.with_columns(move=move.replace(math.inf, None)), log)
    rows = rows.with_columns(suspect=suspects(rows, frequency, log))

    move, delisted = pl.col("move"), pl.lit(False)
    if "delisting_return" in rows.columns:
        last = pl.col("delisting_return")
        move = pl.coalesce((1 + move) * (1 + last) - 1, move, last)
        delisted = (last != 0) | ((last == 0) & last.shift().is_null())  # some files fill in zeros
        log.notes.append(f"Delisting returns compounded in: {rows['delisting_return'].count():,}.")
    still = (listed & (move == 0)).fill_null(False).cast(pl.Int8)
    return rows.with_columns(
        ret=pl.when(~gap).then(move),
        gap_ret=pl.when(gap).then(move),
        stale=(still.rolling_min(STALE[frequency]) == 1).fill_null(False),
        delisted=(delisted | (move == -1)).fill_null(False),
    )


def _with_dollar_volume(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    if "dollar_volume" in rows.columns or "volume" not in rows.columns:
        return rows
    if "price" in rows.columns:
        return rows.with_columns(dollar_volume=pl.col("price") * pl.col("volume"))
    log.notes.append(
        "Volume was not used: dollar volume needs the raw price, since an adjusted one carries "
        "news of later splits. To use it all the same, name a price with `columns`."
    )
    return rows
