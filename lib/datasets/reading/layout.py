"""From long, wide or one-stock tables to one row for each date and symbol, columns by role."""

from pathlib import Path
from typing import Any

import polars as pl

from ..._support.errors import InputError
from .dates import trading_days
from .evidence import are_tickers
from .files import files_in, reading, tables_in
from .long import long_rows
from .names import VALUES, find_roles, listed, position
from .numbers import parse_numbers
from .options import Log, Options, check_size
from .tables import Table, from_frame
from .wide import fields_in_names, stacked, wide_rows


def read_rows(source: Any, options: Options, log: Log) -> pl.DataFrame:
    """Typed rows in the order of the source. The reader's characteristics are `own 0`, `own 1`…"""
    if not isinstance(source, Path):
        return _typed(_rows(from_frame(source, options), options, log), options, log)
    parts = []
    with files_in(source) as files:
        for table in tables_in(files, options, log):
            with reading(table.name, pl.exceptions.PolarsError):
                parts.append(_rows(table, options, log))
            check_size(rows=log.rows_read)
    return _typed(_joined(parts, log), options, log)


def _rows(table: Table, options: Options, log: Log) -> pl.DataFrame:
    """Decide what the columns are: fields of a row's stock, fields of several stocks, or stocks."""
    check_size(rows=table.height)
    names, date, tickers = table.header
    known = [*dict.fromkeys(names + tickers)]
    dropped = {known[position(known, name)] for name in options.drop}
    used = {
        at: name
        for at, name in enumerate(names)
        if at != date and name and not name.startswith(("Unnamed: ", "__index_level"))
        if dropped.isdisjoint([name, *tickers[at : at + 1]])
    }
    pairs = {at: (tickers[at], name) for at, name in used.items()} if tickers else {}
    if not pairs and options.layout != "wide":
        free = [name if at in used or at == date else "" for at, name in enumerate(names)]
        roles = find_roles(free, options.columns)
        told = options.layout or options.own or options.where or {*options.columns} - {"date"}
        # Among many tickers, LAST is one more ticker.
        crowd = len(used) >= 8 and "symbol" not in roles and are_tickers([*used.values()])
        if told or not (crowd or roles.keys().isdisjoint(VALUES)):
            return long_rows(table, free, options, log)
        pairs, used = fields_in_names(used, log)
    if pairs:
        table = stacked(table, pairs, options, log)
        return long_rows(table, table.header.names, options, log)
    return wide_rows(table, used, options, log)


def _joined(parts: list[pl.DataFrame], log: Log) -> pl.DataFrame:
    """The rows of all tables, in the columns that all of them have."""
    adjusted = [part for part in parts if "adjusted_price" in part]
    raw = [part for part in parts if {*VALUES} & {*part.columns} == {"price"}]
    if adjusted and raw:
        names, others = (pl.concat(p["symbol"] for p in some).unique() for some in (raw, adjusted))
        if not names.is_in(others.implode()).any():  # or a change of files would look like a move
            log.notes.append(f"Not adjusted, unlike the other prices: {listed(sorted(names))}.")
            parts = [
                p if "adjusted_price" in p else p.with_columns(adjusted_price="price")
                for p in parts
            ]
    shared = [role for role in parts[0].columns if all(role in part for part in parts)]
    partial = sorted({role for part in parts for role in part.columns} - {*shared})
    if {*partial} - {"price", "volume", "dollar_volume"}:
        raise InputError(
            f"Only some files have a column for {partial[0]}. Give them all the same columns."
        )
    for role in partial:
        log.notes.append(f"The column {log.columns.pop(role)!r} was not used: some files lack it.")
    return pl.concat((part.select(shared) for part in parts), how="vertical_relaxed")


def _typed(rows: pl.DataFrame, options: Options, log: Log) -> pl.DataFrame:
    if rows.is_empty():
        raise InputError("The table is empty: it has no values below its header. Export it again.")
    undated = pl.col("date").is_null()
    if rows["date"].dtype == pl.String:  # a total, or the header again
        undated |= ~pl.col("date").str.contains(r"\d")
    rows = log.set_aside(rows, undated, "no date")
    rows = log.set_aside(rows, pl.col("symbol").fill_null("") == "", "no symbol")
    names = log.columns | {f"own {at}": name for at, name in enumerate(options.own)}
    labels = {role: f"the column {names.get(role)!r}" for role in rows.columns[2:]}
    if "value" in labels:
        labels["value"] = "a stock's column"
    log.percent_signs = any(
        rows[role].dtype == pl.String and rows[role].str.contains("%", literal=True).any()
        for role in {"return", "value"} & set(labels)
    )
    rows = parse_numbers(rows, labels, options.decimal)
    return rows.with_columns(trading_days(rows, options.date_format))
