"""What the reader can be told, what it tells back, and how much it takes."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from ..._support.errors import InputError

MAX_BYTES = 4 * 10**9
MAX_ROWS = 30_000_000


@dataclass(frozen=True)
class Options:
    """Answers to what a file leaves open. Each is also an option of the command line."""

    columns: dict[str, str] = field(default_factory=dict)  # role -> column
    layout: Literal["long", "wide"] | None = None
    drop: tuple[str, ...] | list[str] = ()  # columns to leave out
    where: dict[str, str] = field(default_factory=dict)  # column -> the value of the rows to keep
    values: Literal["prices", "returns"] | None = None
    units: Literal["fraction", "percent"] | None = None
    date_format: str | None = None
    decimal: Literal["point", "comma"] | None = None
    duplicates: Literal["first", "last", "drop"] | None = None
    own: tuple[str, ...] | list[str] = ()  # columns that hold the reader's characteristics
    lag: int | None = None  # periods from their row's date until they were public
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, choices in {
            "layout": ("long", "wide"),
            "values": ("prices", "returns"),
            "units": ("fraction", "percent"),
            "decimal": ("point", "comma"),
            "duplicates": ("first", "last", "drop"),
        }.items():
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"`{name}` must be {' or '.join(choices)}.")
        for name, columns in {"own": self.own, "drop": self.drop}.items():
            if isinstance(columns, str) or len(set(columns)) < len(columns):
                raise InputError(f"`{name}` takes a list of columns, each named once.")
        if self.own and (self.lag is None or self.lag < 0):
            raise InputError(
                "Your own characteristics need `lag`: the number of periods, 0 or more, from the "
                "date on their row until they were public. Too short a lag leaks the future."
            )
        if self.lag is not None and not self.own:
            raise InputError("`lag` applies to your own characteristics: name them with `own`.")


@dataclass
class Log:
    """The record of one reading, which ends up in `Prices`."""

    columns: dict[str, str] = field(default_factory=dict)
    rows_read: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    percent_signs: bool = False  # returns were written as 5%, so they parse to fractions

    def set_aside(self, rows: pl.DataFrame, unwanted: pl.Expr, reason: str) -> pl.DataFrame:
        """Remove the rows where `unwanted` is true, and count them under `reason`."""
        mask = rows.select(unwanted.fill_null(False)).to_series()
        if not mask.any():
            return rows
        self.dropped[reason] = self.dropped.get(reason, 0) + int(mask.sum())
        if mask.all():
            counts = ", ".join(f"{why} ({count:,})" for why, count in self.dropped.items())
            raise InputError(f"No usable row is left. Set aside: {counts}. Check the data.")
        return rows.filter(~mask)


def check_size(*, size: int = 0, rows: int = 0) -> None:
    """Refuse data of too many bytes or rows."""
    if size > MAX_BYTES or rows > MAX_ROWS:
        found = f"{rows:,} rows or more" if rows else f"{size / 1e9:.1f} GB or more"
        raise InputError(
            f"The data has {found}; the size limit is {MAX_BYTES / 1e9:g} GB and {MAX_ROWS:,} "
            "rows. Keep fewer years, stocks or columns."
        )
