"""Clean market data: what the reader produces and a panel is made from."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

Frequency = Literal["daily", "monthly"]
PERIODS_PER_YEAR: dict[Frequency, int] = {"daily": 252, "monthly": 12}


@dataclass(frozen=True)
class Prices:
    """One row for each date on which a stock was listed, sorted by symbol and then date.

    The distinct dates of `table` are the trading calendar. Its columns:

    - `date` and `symbol`.
    - `ret`: the simple return since the calendar's previous date, as a fraction; null when it is
      unknown, as on a stock's first date or after a gap.
    - `suspect`: true where `ret` looks like a data error. Judging that can take the next day's
      price, so only scoring looks at it; models never do.
    - `dollar_volume`, if the data has volume; null where none traded.
    - One column for each name in `characteristics`: the reader's own, already moved to the date
      on which they were known.
    """

    table: pl.DataFrame
    frequency: Frequency = "daily"
    characteristics: tuple[str, ...] = ()
    source: str = "a data frame"
    columns: dict[str, str] = field(default_factory=dict)  # role -> the column that filled it
    dropped: dict[str, int] = field(default_factory=dict)  # reason -> rows
    notes: tuple[str, ...] = ()  # what a reader should know, a sentence each
