"""One reader for every file, folder and data frame. docs/data.md is its manual."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from ..._support.errors import InputError
from ..prices import Prices
from . import calendar, values
from .layout import read_rows
from .names import listed
from .options import Log, Options
from .returns import with_returns

BUILT_IN = ("date", "symbol", "ret", "suspect", "dollar_volume")


def read_prices(source: Any, **options: Any) -> Prices:
    """Read CSV, Parquet or Excel, a folder of such files, or a polars or pandas frame.

    The table may be long or wide, prices or returns, daily or monthly. What it leaves open raises
    an `InputError` that names the answer to give, which is one of the fields of `Options`.
    """
    settings, log = Options(**options), Log()
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    rows = values.name_wide_values(read_rows(source, settings, log), settings, log)
    rows = calendar.in_order(rows)
    frequency = calendar.find_frequency(rows)
    rows = values.usable(values.in_fractions(rows, frequency, settings, log), log)
    if frequency == "monthly":
        rows = calendar.one_date_a_month(rows)
    rows = calendar.without_duplicates(rows, settings, log)
    if frequency == "daily":
        rows = calendar.without_stray_dates(rows, log)
    rows = with_returns(calendar.with_periods(rows, frequency, log), frequency, log)
    _check_returns(rows, log)
    own = _own_characteristics(rows, settings, log)
    return Prices(
        table=rows.select(name for name in BUILT_IN if name in rows.columns).hstack(own),
        frequency=frequency,
        characteristics=tuple(column.name for column in own),
        source=source.resolve().name if isinstance(source, Path) else "a data frame",
        columns=log.columns,
        dropped=log.dropped,
        notes=tuple(dict.fromkeys(log.notes)),
    )


def _check_returns(rows: pl.DataFrame, log: Log) -> None:
    if not rows["ret"].count():
        raise InputError("No return can be computed: no stock has values on two dates in a row.")
    counts = rows.group_by("stock").agg(pl.col("symbol").first(), pl.col("ret").count())
    if without := counts.filter(pl.col("ret") == 0)["symbol"].sort().to_list():
        log.notes.append(f"Symbols with no two dates in a row, so no return: {listed(without)}.")


def _own_characteristics(rows: pl.DataFrame, options: Options, log: Log) -> list[pl.Series]:
    """The reader's columns, moved to the period in which they were public."""
    if not options.own:
        return []
    known = rows.select("stock", pl.col("period") + options.lag, pl.col(r"^own \d+$"))
    keys = ["stock", "period"]
    moved = rows.select(keys).join(known, on=keys, how="left", maintain_order="left")
    own = []
    for at, name in enumerate(options.own):
        column, free = moved[f"own {at}"], name
        if not rows[f"own {at}"].count():
            raise InputError(f"The column {name!r} holds no numbers. Leave it out of --own.")
        if not column.count():
            raise InputError(f"The column {name!r} has no value left at --lag {options.lag}.")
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
