"""What each column is called, from the rows above the first date."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..._support.errors import InputError, option
from .dates import is_date
from .names import ROLES, VALUES, listed, plain, role_of
from .numbers import ORNAMENT
from .options import Options

Row = Sequence[str]
HEADER_WITHIN = 200  # rows
PADDING = ' \t\r\n\xa0\u3000"'  # a quote that follows a space is left in its cell


class NoTable(InputError):
    """A file or sheet holds no dated table at all."""


class Header(NamedTuple):
    """Each column's name and, where a second row gives one, its stock."""

    names: tuple[str, ...]
    date: int  # the position of the dates
    tickers: tuple[str, ...] = ()


def find_header(top: Sequence[Row], options: Options) -> tuple[Header, int]:
    """The header among the first rows, below any title, and the number of rows above the data."""
    filled = [at for at, row in enumerate(top) if any(row)]
    if len(filled) < 2:
        raise NoTable("The file is empty: it has no rows below a header. Export it again.")
    rows = [top[at] for at in filled]
    at, date = _named_dates(rows, options) or _leading_dates(rows)
    undated = not re.search(r"\d", rows[at + 1][date])
    below = rows[at + 1] if undated else ()
    header = read_header(rows[max(at - 3, 0) : at + 1], date, options, below)
    return header, filled[at + (undated and bool(header.tickers))] + 1


def date_column(row: Row, options: Options) -> int | None:
    """The position of the best name for dates in a row, if it has one."""
    names = [plain(cell) for cell in row]
    wanted = [options.columns["date"]] if "date" in options.columns else ROLES["date"].split()
    return next((names.index(name) for name in map(plain, wanted) if name in names), None)


def _named_dates(rows: list[Row], options: Options) -> tuple[int, int] | None:
    """The row and column of a name for dates that has dates below it."""
    for at, row in enumerate(rows[:-1]):
        column = date_column(row, options)
        if column is None or any(is_date(cell) for cell in row if not cell.isdecimal()):
            continue  # "Date,2024-05-01" is part of a title
        below = [later[column] for later in rows[at + 1 : at + 4]]
        if "date" in options.columns or options.date_format or any(map(is_date, below)):
            return at, column
    return None


def _leading_dates(rows: list[Row]) -> tuple[int, int]:
    """Dates with no name that we know must come first, under the last row of names."""
    column = min(next(at for at, cell in enumerate(row) if cell) for row in rows)
    first = next((at for at, row in enumerate(rows) if is_date(row[column])), 0)
    for at in reversed(range(first)):
        names = rows[at][column + 1 :]
        if any(names) and not any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in names):
            return at, column
    raise NoTable(
        f"No header with a column of dates below it was found; the first row is {listed(rows[0])}. "
        f"Add a header, or name the column with {option('columns', {'date': 'NAME'})}."
    )


def read_header(block: Sequence[Row], date: int, options: Options, below: Row = ()) -> Header:
    """Read the last row of `block`, and the rows around it that say which stock a column is of."""
    own, lead = block[-1], date + 1

    def header(names: Row, tickers: Row = ()) -> Header:
        return Header((*own[:lead], *names), date, ("",) * lead + (*tickers,) if tickers else ())

    def is_value(cell: str) -> bool:
        return role_of(cell) in VALUES or cell in options.columns.values()

    if any(own[:date]):
        return header(own[lead:])
    end = max((at + 1 for row in block for at, cell in enumerate(row) if cell), default=0)
    width = max((at + 1 for at, cell in enumerate(own) if cell), default=0)
    width = width if width > lead else end
    rows = [row for row in (*reversed(block), below) if any(row[lead:width])]  # the nearest first
    fields = next((row for row in rows if any(map(is_value, row[lead:width]))), None)
    for row in rows if fields else ():
        names, tickers = (r[lead:width] for r in (fields or (), row))
        if not any(map(is_value, tickers)) and _are_tickers(tickers, names, row[date]):
            return header(_spread(names), _spread(tickers))
    if role_of(own[date]) != "date" or not any(own[lead:]):  # as in Name, Code, Currency
        named = [row for row in rows if role_of(row[date]) == "symbol" and all(row[lead:width])]
        own = (*own[:lead], *(fields or (named[-1] if named else rows[0] if rows else own))[lead:])
    return header(own[lead:])


def _are_tickers(row: Row, fields: Row, label: str) -> bool:
    """Whether the row tells repeated fields apart, or names one stock above all its fields."""
    if not row[0] or any(is_date(cell) for cell in row if not cell.isdecimal()):
        return False
    if len(set(_spread(fields))) < len(fields):
        is_title = len(set(filter(None, fields))) == 1 and not all(fields)
        return not is_title and len({*zip(_spread(row), _spread(fields), strict=True)}) == len(row)
    lone = len(set(row)) == 1 and not re.fullmatch(ORNAMENT, row[0])
    return lone and (len(row) > 1 or role_of(label) == "symbol")


def _spread(row: Row) -> tuple[str, ...]:
    """Carry each name across the blanks to its right, as a merged cell does."""
    return tuple(accumulate(row, lambda last, cell: cell or last))
