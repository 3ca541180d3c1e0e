"""Tables with a column, or several, for each stock. Only if all the signs agree is one read so."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from ..._support.errors import InputError, option
from .headers import Header
from .names import FIELDS, VALUES, listed, plain, role_of
from .numbers import has_number, parse_numbers
from .options import Log, Options, check_size
from .tables import Table

TICKER = re.compile(r"\^?([A-Z]{1,5}\d*|\d+)([ .=/_-][A-Z]{1,4})*( [A-Z][a-z]+)?")
NAME_THE_PRICE = option("columns", {"price": "NAME"})
Names = dict[int, str]  # by position
Pairs = dict[int, tuple[str, str]]  # each column's ticker and field


def wide_rows(table: Table, names: Names, options: Options, log: Log) -> pl.DataFrame:
    """One column a stock. Whether `value` is a price or a return is decided later."""
    if options.own or options.where:
        raise InputError("`own` and `where` need a long table: one row for each date and stock.")
    check_size(rows=table.height * len(names))
    cells, date = table.cells(names), table.header.date
    day = pl.col(str(date))
    for at, name in list(names.items())[-1:]:  # Ken French stacks tables, each under the header
        again = (day.is_null() & (pl.col(str(at)).cast(pl.String) == name)).fill_null(False)
        if cells.select(again.any()).item():
            log.notes.append("The file holds several tables; only the first was read.")
            cells = cells.filter(~again.cum_max().over("file"))
    stocks = {str(at): name for at, name in names.items() if has_number(cells[str(at)])}
    _note_empty([*names.values()], [*stocks.values()], log)
    if len({(name, cells[at].hash().sum()) for at, name in stocks.items()}) > len(
        {*stocks.values()}
    ):
        raise InputError(
            f"Different columns share a name among {listed([*stocks.values()])}. If the header has "
            f"a row of fields, name the price with {NAME_THE_PRICE}. If not, rename them."
        )
    if not options.layout:
        dated = cells.filter(day.cast(pl.String).str.contains(r"\d"))
        labels = {at: f"the column {name!r}" for at, name in stocks.items()}
        numbers = parse_numbers(dated, labels, options.decimal).select(*stocks)
        if reason := _doubt(dated[str(date)], numbers, [*names.values()]):
            raise InputError(
                f"The columns {listed([*names.values()])} may not be one stock each: {reason}. If "
                f"they are fields, name the price with {NAME_THE_PRICE} (or "
                "the adjusted_price or return), and any symbol likewise. If they are stocks, give "
                f"{option('layout', 'wide')}, and leave out any that are not with `drop`."
            )
    log.columns = {"date": table.header.names[date], "value": "every other column"}
    parts = (cells.select(date=day, symbol=pl.lit(name), value=at) for at, name in stocks.items())
    rows = pl.concat(parts, how="vertical_relaxed").drop_nulls("value")  # blank: not listed
    log.rows_read += len(rows)
    return rows


def _doubt(dates: pl.Series, numbers: pl.DataFrame, names: Sequence[str]) -> str | None:
    """Why the columns of `numbers` may not be one stock each, if there is a reason."""
    if 1.1 * dates.n_unique() < numbers.with_columns(date=dates).n_unique():
        return "the dates repeat"
    if fields := _fields(names):
        return f"{listed(fields)} would describe a stock, not name one"
    cell, tickers = pl.all(), are_tickers(names)
    values = numbers.select(pl.when(cell.is_finite() & (cell > -99) & (cell != 0)).then(cell))
    known = cell.drop_nulls()
    sizes, moves, signed, fixed = (
        values.select(measure).to_numpy()[0]
        for measure in (
            known.abs().median(),
            known.abs().log().diff().abs().quantile(0.5, "lower"),
            (known < 0).sum() > known.len() / 10,
            known.diff().is_in([0.0, 1.0]).all() & (not tickers and values.width > 1),  # codes
        )
    )
    usual = np.quantile(np.nan_to_num(sizes), 0.5, method="lower")
    volumes = sizes > np.where(moves > 0.1, 100, 1e5) * usual  # or market values
    if np.mean(signed | fixed | volumes | (moves > (np.inf if tickers else 0.2))) <= 0.1:  # prices
        pairs = combinations(values, 2) if not tickers and values.width <= 12 else ()
        close = any(_tied(one, other) for one, other in pairs)
        return "some are so close that they could be prices of one stock" if close else None
    like_returns = usual < 25 and np.mean((sizes > 10 * usual) | fixed) <= 0.1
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


def fields_in_names(names: Names, log: Log) -> tuple[Pairs, Names]:
    """Read names such as `AAPL_Volume`: as pairs if all are, or else as no stocks of their own."""
    pairs = {at: pair for at, name in names.items() if (pair := _ticker_and_field(name))}
    tickers, fields = ({pair[side] for pair in pairs.values()} for side in (0, 1))
    priced = any(role_of(field) in VALUES for field in fields)
    if priced and len(fields) > 1 and len(pairs) == len(tickers) * len(fields):
        return pairs, names
    stocks = {at: name for at, name in names.items() if at not in pairs}
    if len(pairs) < len(stocks) or not all(
        any(stock.startswith(ticker) for stock in stocks.values()) for ticker in tickers
    ):
        return {}, names
    log.notes.append(
        f"Columns that describe a stock were left out: {listed([names[at] for at in pairs])}. If "
        f"they are stocks, give {option('layout', 'wide')}."
    )
    return {}, stocks


def _ticker_and_field(name: str) -> tuple[str, str] | None:
    words = name.strip("()")
    cuts = [(words[: cut.start()], words[cut.end() :]) for cut in re.finditer(r"[\W_]+", words)]
    for ticker, field in (*cuts, *(cut[::-1] for cut in reversed(cuts))):
        if plain(ticker) and plain(field) in FIELDS:
            return ticker.strip("'\""), field.strip("'\"")
    return None


def stacked(table: Table, pairs: Pairs, options: Options, log: Log) -> Table:
    """Make a long table of one with a column for each field of each stock, as yfinance writes."""
    tickers = [*dict.fromkeys(ticker for ticker, _ in pairs.values())]
    check_size(rows=table.height * len(tickers))
    asked = {plain(name) for name in (*options.columns.values(), *options.own)}
    useful = [at for at, (_, field) in pairs.items() if role_of(field) or plain(field) in asked]
    cells, stocks = table.cells(useful), dict[str, dict[str, str]]()
    for at in useful:
        if has_number(cells[str(at)]):
            stocks.setdefault(pairs[at][0], {})[pairs[at][1]] = str(at)
    _note_empty(tickers, [*stocks], log)
    date = str(table.header.date)
    parts = (
        cells.filter(pl.any_horizontal(pl.col(*fields.values()).is_not_null())).select(
            Date=date, Ticker=pl.lit(ticker), **{f" {name}": at for name, at in fields.items()}
        )
        for ticker, fields in stocks.items()
    )
    rows = pl.concat(parts, how="diagonal_relaxed")
    return Table.of(
        table.name, Header(tuple(name.strip() for name in rows.columns), 0), rows.lazy()
    )


def _note_empty(names: list[str], filled: list[str], log: Log) -> None:
    if not filled:
        raise InputError("The table is empty: it has no numbers below its header. Export it again.")
    if empty := sorted({*names} - {*filled}):
        log.notes.append(f"Columns with no numbers: {listed(empty)}.")
