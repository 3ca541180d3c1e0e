"""From long, wide or one-stock tables to one row for each date and symbol, columns by role."""

from pathlib import Path
from typing import Any

import polars as pl

from ..._support.errors import InputError
from .dates import is_date, parse_dates, trading_days
from .files import NoTable, Table, files_in, from_file, from_frame
from .names import ROLES, find_roles, listed, plain, position
from .numbers import parse_numbers
from .options import Log, Options, check_size

VALUES = ("adjusted_price", "return", "price")  # the sources of a return, best first
WIDE = "every other column"


def read_rows(source: Any, options: Options, log: Log) -> pl.DataFrame:
    """Typed rows in the order of the source. The reader's characteristics are `own 0`, `own 1`…"""
    try:
        if isinstance(source, Path):
            return _typed(_from_files(source, options, log), options, log)
        return _typed(_long(from_frame(source), "stock", options, log), options, log)
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The data cannot be read as a table; save it again. {cause}") from error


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
        labels["value"] = "what looks like one column a stock"
    log.percent_signs = any(
        rows[role].dtype == pl.String and rows[role].str.contains("%", literal=True).any()
        for role in {"return", "value"} & set(labels)
    )
    rows = parse_numbers(rows, labels, options.decimal)
    rows = rows.with_columns(parse_dates(rows["date"], options.date_format))
    return rows.with_columns(trading_days(rows))


def _from_files(source: Path, options: Options, log: Log) -> pl.DataFrame:
    parts: dict[str, pl.DataFrame] = {}
    skipped, height = [], 0
    for file in files_in(source):
        symbol = Path(file.name.removesuffix(".gz")).stem
        try:
            parts[file.name] = _long(from_file(file, options, log), symbol, options, log)
        except InputError as error:
            if file == source or not isinstance(error, NoTable):
                raise InputError(f"{file.name}: {error}") from error
            skipped.append(file.name)
            continue
        height += parts[file.name].height
        check_size(rows=height)
    if not parts:
        raise InputError(f"No file in {source} holds a table with dates: {listed(skipped)}.")
    if skipped:
        log.notes.append(f"Files that hold no table with dates were left out: {listed(skipped)}.")
    return _stack(parts)


def _long(table: Table, symbol: str, options: Options, log: Log) -> pl.DataFrame:
    """Pick a table's columns by role. Without a symbol column it is one stock, or wide."""
    height = table.body.select(pl.len()).collect().item()
    check_size(rows=height)
    if len(table.header) == 2:
        return _by_field_and_ticker(table, options, log)
    names = table.header[0]
    roles = find_roles(names, options.columns)
    if "date" not in roles:
        roles["date"] = _unnamed_dates(table)
    if not any(role in roles for role in VALUES):
        check_size(rows=height * len(names))
        return _wide(table, roles, options, log)
    roles = _needed(roles, options)
    log.columns = {role: names[at] for role, at in roles.items()}
    roles |= {f"own {at}": position(names, name) for at, name in enumerate(options.own)}
    if unused := [name for at, name in enumerate(names) if name and at not in roles.values()]:
        log.notes.append(f"Columns not used: {listed(unused)}.")
    rows = table.body.select(**{role: str(at) for role, at in roles.items()}).collect()
    symbols = _as_text(rows["symbol"]) if "symbol" in roles else pl.lit(symbol)
    numbers = sorted(set(roles) - {"date", "symbol"})
    return rows.with_columns(symbol=symbols).select("date", "symbol", *numbers)


def _needed(roles: dict[str, int], options: Options) -> dict[str, int]:
    """Keep one source of returns, and the raw price, which dollar volume is made from."""
    allowed = {"prices": ("adjusted_price", "price"), "returns": ("return",), None: VALUES}
    offered = [role for role in allowed[options.values] if role in roles]
    if not offered:
        role = allowed[options.values][-1]
        raise InputError(f"No column holds {options.values}. Name one: --columns {role}=NAME.")
    best = next((role for role in offered if role in options.columns), offered[0])
    return {role: at for role, at in roles.items() if role not in VALUES or role in (best, "price")}


def _unnamed_dates(table: Table) -> int:
    """A column of a date type, or else the first if it reads as dates."""
    top = table.body.head(1).collect()
    for at, column in enumerate(top):
        if column.dtype.is_temporal():
            return at
    if top.is_empty() or not is_date(str(top[0, 0])):
        raise NoTable(
            f"The table is empty or has no date column; its columns are {listed(table.header[0])}. "
            "Name one with --columns date=NAME."
        )
    return 0


def _wide(table: Table, roles: dict[str, int], options: Options, log: Log) -> pl.DataFrame:
    """One column a stock. Whether `value` is a price or a return is decided later."""
    names = table.header[0]
    stocks = {
        str(at): name
        for at, name in enumerate(names)
        if at != roles["date"] and name and not name.startswith(("Unnamed: ", "__index_level"))
    }
    fields = {plain(name) for name in stocks.values()} & {"symbol", "ticker", "permno", "volume"}
    if fields or not stocks or set(options.columns) - {"date"} or "high" in map(plain, names):
        raise InputError(
            f"No column of prices or returns was recognised among {listed(names)}. Name one with "
            "--columns price=NAME, adjusted_price=NAME or return=NAME."
        )
    if options.own:
        raise InputError("--own needs a long table: one row for each date and stock.")
    log.columns = {"date": names[roles["date"]], "value": WIDE}
    body = table.body.collect()
    if empty := [at for at in stocks if not _has_number(body[at])]:
        log.notes.append(f"Columns with no numbers: {listed([stocks.pop(at) for at in empty])}.")
    if not stocks:
        raise NoTable("The table is empty: it has no numbers below its header. Export it again.")
    parts = [
        body.select(date=str(roles["date"]), symbol=pl.lit(name), value=at)
        for at, name in stocks.items()
    ]
    return pl.concat(parts, how="vertical_relaxed").drop_nulls("value")  # blank: not listed


def _by_field_and_ticker(table: Table, options: Options, log: Log) -> pl.DataFrame:
    """yfinance's layout: a header row of fields and one of tickers, in either order."""
    known = {spelling for role in VALUES for spelling in ROLES[role].split()}
    known |= {plain(name) for name in options.columns.values()}
    fields, tickers = table.header
    if known.isdisjoint(map(plain, fields[1:])):
        tickers, fields = fields, tickers
    if known.isdisjoint(map(plain, fields[1:])):  # the upper row only groups the columns
        return _long(Table(table.header[1:], table.body), "", options, log)
    body, parts = table.body.collect(), {}
    for ticker in dict.fromkeys(tickers[1:]):
        own = [at for at, name in enumerate(tickers) if at and name == ticker]
        cells = body.select("0", *map(str, own))
        cells = cells.filter(pl.any_horizontal(pl.exclude("0").is_not_null()))
        header = ["Date", *(fields[at] for at in own)]
        parts[ticker] = _long(Table([header], from_frame(cells).body), ticker, options, log)
    return _stack(parts)


def _has_number(column: pl.Series) -> bool:
    if column.dtype == pl.String:
        return column.str.contains(r"\d").any()
    return column.dtype.is_numeric() and column.count() > 0


def _stack(parts: dict[str, pl.DataFrame]) -> pl.DataFrame:
    (first_name, first), *others = parts.items()
    for name, part in others:
        if differences := set(part.columns) ^ set(first.columns):
            raise InputError(
                f"Only one of {first_name} and {name} has a column for {min(differences)}. Give "
                "them all the same columns."
            )
    return pl.concat(parts.values(), how="vertical_relaxed")


def _as_text(symbols: pl.Series) -> pl.Series:
    if symbols.dtype.is_float():  # identifiers that a missing value turned into floats
        return symbols.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    symbols = symbols.cast(pl.String)
    written = symbols.unique()
    tidy = written.str.normalize("NFKC").str.replace_all(r"\p{C}", "").str.strip_chars()
    return symbols if tidy.equals(written) else symbols.replace(written, tidy)
