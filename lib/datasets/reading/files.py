"""From a file or a data frame to a table with a header. Libraries do the parsing."""

import gzip
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ..._support.errors import InputError
from .dates import is_date
from .names import ROLES, listed, plain
from .options import Log, Options, check_size

TEXT = (".csv", ".tsv", ".txt", ".gz")
PARQUET = (".parquet", ".pq")
EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
HEADER_WITHIN = 200  # rows


class NoTable(InputError):
    """A file or sheet holds no dated table at all."""


@dataclass(frozen=True)
class Table:
    """Cells under their header. The body's columns go by position, since names can repeat."""

    header: list[list[str]]  # one row, or two where columns are named by field and by ticker
    body: pl.LazyFrame


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's data files."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a file, a folder, `sample` or `sp500`.")
    files = [path]
    if path.is_dir():
        visible = (file for file in path.iterdir() if not file.name.startswith((".", "~$")))
        files = sorted(
            file
            for file in visible
            if file.suffix.lower() in TEXT + PARQUET + EXCEL and file.is_file()
        )
    if not files:
        raise InputError(f"The folder {path} has no CSV, Parquet or Excel file directly in it.")
    check_size(size=sum(file.stat().st_size for file in files))
    return files


def from_file(path: Path, options: Options, log: Log) -> Table:
    """Read Parquet or Excel, by the file's extension, and anything else as delimited text."""
    if path.stat().st_size == 0:
        raise NoTable("The file is empty. Export it again.")
    if path.suffix.lower() in PARQUET:
        return from_frame(pl.scan_parquet(path, glob=False))
    if path.suffix.lower() in EXCEL:
        return _from_workbook(path, options, log)
    return _under_header(_text_cells(path, options.encoding), options, log)


def from_frame(frame: Any) -> Table:
    """Take a polars or pandas frame. A pandas index counts as columns."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        names = frame.collect_schema().names()
        by_position = {name: str(at) for at, name in enumerate(names)}
        return Table([[name.strip() for name in names]], frame.lazy().rename(by_position))
    import pandas as pd

    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(f"Give a path, or a polars or pandas frame, not {type(frame).__name__}.")
    frame = pd.DataFrame(frame)
    if frame.index.nlevels > 1 or frame.index.name or not isinstance(frame.index, pd.RangeIndex):
        index = frame.index
        levels = [name or "Unnamed: index" for name in index.names]
        if index.names == [None, None]:  # as `stack` leaves it
            dated = index.get_level_values(0).dtype.kind == "M"
            levels = ["date", "symbol"] if dated else ["symbol", "date"]
        frame = frame.reset_index(names=levels, allow_duplicates=True)
    body = [
        pl.from_pandas(column if column.dtype.kind in "biufM" else column.astype("string"))
        for _, column in frame.items()
    ]
    header = [
        [str(name).strip() for name in frame.columns.get_level_values(level)]
        for level in range(frame.columns.nlevels)
    ]
    return Table(header[-2:], pl.LazyFrame({str(at): column for at, column in enumerate(body)}))


def _text_cells(path: Path, encoding: str) -> pl.DataFrame:
    """Every cell as text, so that the tickers NA and 007 stay themselves."""
    import duckdb

    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with tempfile.TemporaryDirectory() as folder, duckdb.cursor() as connection:
        copy = Path(folder, "cells.csv")
        try:
            with (
                opener(path, "rt", encoding=encoding) as source,
                copy.open("w", encoding="utf-8") as target,
            ):
                while text := source.read(2**24):
                    target.write(text)
                    check_size(size=target.tell())
            cells = connection.read_csv(
                str(copy),
                header=False,
                all_varchar=True,
                null_padding=True,
                comment="",
                quotechar='"',
                parallel=False,
            )
            return pl.DataFrame(cells)
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"This is not text in {encoding.removesuffix('-sig')}. Save it as UTF-8 CSV, "
                "Parquet or Excel, or give --encoding (cp1252 or utf-16, say)."
            ) from error
        except (duckdb.Error, EOFError, gzip.BadGzipFile) as error:
            cause = " ".join(str(error).replace(str(copy), path.name).splitlines()[:2])
            raise InputError(f"This is not a whole CSV table; export it again. {cause}") from error


def _from_workbook(path: Path, options: Options, log: Log) -> Table:
    """The sheet that was asked for, or the only one that holds a dated table."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        if options.sheet and options.sheet not in book.sheet_names:
            raise InputError(f"No sheet is called {options.sheet!r}: {listed(book.sheet_names)}.")
        sheets = {
            name: book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in ([options.sheet] if options.sheet else book.sheet_names)
        }
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"This is not a readable workbook; save it again. {cause}") from error
    dated = [name for name, cells in sheets.items() if _header_row(_top(_filled(cells)), options)]
    if len(dated) > 1:
        raise InputError(f"The sheets {listed(dated)} all hold data. Choose one with --sheet.")
    return _under_header(sheets[(dated or list(sheets))[0]], options, log)


def _filled(cells: pl.DataFrame) -> pl.DataFrame:
    """Trim the cells, and leave out blank rows and columns."""
    trimmed = (column.str.strip_chars().replace("", None) for column in cells)
    used = [column for column in trimmed if column.null_count() < len(column)]
    cells = pl.DataFrame({str(at): column for at, column in enumerate(used)})
    return cells.filter(pl.any_horizontal(pl.all().is_not_null())) if used else cells


def _top(cells: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in cells.head(HEADER_WITHIN).rows()]


def _header_row(top: list[list[str]], options: Options) -> tuple[int, int] | None:
    """The row just above the first dates, below any title, and the column of those dates."""
    chosen = options.columns.get("date")
    wanted = [plain(chosen)] if chosen else ROLES["date"].split()
    for at, row in enumerate(top[:-1]):
        column = next((column for column, cell in enumerate(row) if plain(cell) in wanted), None)
        if column is None or any(is_date(cell) for cell in row if not cell.isdecimal()):
            continue  # "Date,2024-05-01" is part of a title
        below = [later[column] for later in top[at + 1 : at + 4]]
        if chosen or options.date_format or any(map(is_date, below)):
            return at, column
    # The dates have no name that we know, so they must come first, under the last row of names.
    first = next((at for at, row in enumerate(top) if is_date(row[0])), 0)
    for at in reversed(range(first)):
        if any(top[at][1:]) and not any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in top[at]):
            return at, 0
    return None


def _under_header(cells: pl.DataFrame, options: Options, log: Log) -> Table:
    cells = _filled(cells)
    top = _top(cells)
    if len(top) < 2:
        raise NoTable("The file is empty: it has no rows below a header. Export it again.")
    if not (found := _header_row(top, options)):
        raise NoTable(
            f"No header with a column of dates below it was found; the first row is "
            f"{listed([cell for cell in top[0] if cell])}. Add a header, or name the column with "
            "--columns date=NAME."
        )
    at, column = found
    body = cells.slice(at + 1)
    full = [row for row in top[max(at - 2, 0) : at + 1] if len(row) > 1 and all(row[1:])]
    if not any(top[at][1:]) and full:  # pandas puts the index's name on a row of its own
        header = [[top[at][0], *row[1:]] for row in full]
    elif column == 0 and at and len(set(top[at - 1][1:])) < len(top[at]) - 1 and len(full) > 1:
        header = full[-2:]
    else:
        header = [top[at]]
    if not top[at][column] and cells.width > 1:  # Ken French stacks tables under such headers
        again = (body[:, column].is_null() & (body[:, -1] == top[at][-1])).arg_true()
        if len(again):
            log.notes.append("The file holds several tables; only the first was read.")
            body = body.head(again[0])
    if not header[-1][-1]:
        spilt = body.filter(body[:, -1].str.contains(r"^-?[\d.,]+$"))
        if spilt.height:
            raise InputError(
                f"The row {listed([cell or '' for cell in spilt.row(0)])} has more values than "
                "the header has names. Name the last column, or quote numbers that hold a comma."
            )
    alone = pl.sum_horizontal(pl.all().is_not_null()) == 1  # a footnote, or a date with no data
    return Table(header, body.filter(~alone).lazy())
