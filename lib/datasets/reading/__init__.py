"""One reader for every file, folder and data frame. docs/data.md is its manual."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from ..._support.errors import InputError, option
from ..prices import Prices
from . import calendar, values
from .duplicates import without_duplicates
from .layout import read_rows
from .names import listed
from .options import Log, Options
from .returns import with_returns

BUILT_IN = ("date", "symbol", "ret", "suspect", "dollar_volume", "gap_ret", "stale", "delisted")


def read_prices(source: Any, **options: Any) -> Prices:
    """Read a file, a folder of files, or a polars or pandas frame.

    The table may be long or wide, prices or returns, daily or monthly. What it leaves open raises
    an `InputError` that names the answer to give, which is one of the fields of `Options`.
    """
    settings, log = Options(**options), Log()
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    rows = values.name_wide_values(read_rows(source, settings, log), settings, log)
    rows = calendar.in_order(rows)
    frequency = calendar.find_frequency(rows)
    if frequency == "monthly":
        rows = calendar.one_date_a_month(rows)
    rows = values.possible(values.in_fractions(rows, frequency, settings, log), log)
    rows, unpriced = values.part_by_price(rows, log)
    rows = without_duplicates(rows, settings, log)
    if frequency == "daily":
        rows = calendar.on_shared_dates(rows, log)
    rows = with_returns(calendar.with_periods(rows, frequency, log), frequency, log)
    _check_returns(rows, unpriced, log)
    own = _own_characteristics(rows, unpriced, settings, log)
    return Prices(
        table=rows.select(name for name in BUILT_IN if name in rows.columns).hstack(own),
        frequency=frequency,
        characteristics=tuple(column.name for column in own),
        source=source.resolve().name if isinstance(source, Path) else "a data frame",
        columns=log.columns,
        rows_read=log.rows_read,
        dropped=log.dropped,
        notes=tuple(dict.fromkeys(log.notes)),
    )


def _check_returns(rows: pl.DataFrame, unpriced: pl.DataFrame, log: Log) -> None:
    if not rows["ret"].count():
        raise InputError("No return can be computed: no stock has values on two dates in a row.")
    stocks = pl.concat(part.unique("stock").select("stock", "symbol") for part in (rows, unpriced))
    without = stocks.join(
        rows.select(pl.col("stock").filter(pl.col("ret").is_not_null()).unique()), "stock", "anti"
    )
    if len(names := without["symbol"].unique().sort()):
        log.notes.append(
            f"Symbols with no two dates in a row, so no return: {listed(names.to_list())}."
        )


def _own_characteristics(
    rows: pl.DataFrame, unpriced: pl.DataFrame, options: Options, log: Log
) -> list[pl.Series]:
    """The reader's columns, moved to the period in which they were public."""
    if not options.own:
        return []
    keys, figures = ["stock", "period"], pl.col(r"^own \d+$")
    unpriced = unpriced.join(rows.select("date", "period").unique(), "date", maintain_order="left")
    known = pl.concat(part.select(*keys, figures) for part in (rows, unpriced))
    known = known.unique(keys, keep="first").with_columns(pl.col("period") + options.lag)
    moved = rows.select(keys).join(known, on=keys, how="left", maintain_order="left")
    own = []
    for at, name in enumerate(options.own):
        column, free = moved[f"own {at}"], name
        if not known[f"own {at}"].count():
            raise InputError(f"The column {name!r} holds no numbers. Leave it out of `own`.")
        if not column.count():
            raise InputError(f"The column {name!r} has no value at {option('lag', options.lag)}.")
        while (
            free in BUILT_IN
            or free.startswith(("^", "*", "_"))
            or (free != name and free in options.own)
        ):
            free = f"own_{free}"
        if free != name:
            log.notes.append(f"Your column {name!r} is called {free!r}, as its name is taken.")
        own.append(column.alias(free))
    log.notes.append(f"Periods from your characteristics' dates until they count: {options.lag}.")
    return own
