"""The one data type that models see: returns beside what was known before them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from ._support.errors import InputError

Day = np.datetime64 | str
# A stock could not be sold on the date `halted`, and next traded on `resumed`, after `move`.
HALT = np.dtype(
    [("stock", "i4"), ("halted", "M8[D]"), ("resumed", "M8[D]"), ("move", "f8"), ("suspect", "?")]
)


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """One row for each stock that was eligible on the eve of a date, grouped by date.

    Row j holds the return earned on its date and the characteristics known the date before. A
    return of NaN is a missing label: the stock still gets a forecast. Arrays are read-only.
    """

    dates: np.ndarray  # (T,) the dates on which returns were earned
    starts: np.ndarray  # (T + 1,) date t owns the rows from starts[t] up to starts[t + 1]
    symbols: np.ndarray  # every symbol ever listed
    stock: np.ndarray  # (rows,) positions in `symbols`
    z: np.ndarray  # (rows, P) ranked characteristics, without the constant
    returns: np.ndarray  # (rows,)
    suspect: np.ndarray  # (rows,) returns that look like data errors
    names: tuple[str, ...]  # (P,)
    periods_per_year: int
    notes: tuple[str, ...] = ()
    halts: np.ndarray = field(default_factory=lambda: np.empty(0, HALT))  # for holders to bear
    top: int | None = None  # the limit on a date's stocks, if there was one
    left_out: dict[str, int] = field(default_factory=dict)  # reason -> rows of the prices
    weights: np.ndarray | None = None  # (rows,) market values on the eve, for value weighting
    observed: dict[str, np.ndarray] = field(default_factory=dict)  # factor -> (T,) its returns
    excess: bool = False  # whether returns are known to be net of the risk-free rate
    blanks: dict[str, np.ndarray] = field(default_factory=dict)  # name -> (T,) stocks without it
    functions: tuple[str, ...] = ()  # those of `names` that the reader's own code computed

    @staticmethod
    def from_frame(
        frame: Any,
        date: str = "date",
        symbol: str = "symbol",
        ret: str = "ret",
        characteristics: Sequence[str] | None = None,
        weight: str | None = None,
        risk_free: str | None = None,
    ) -> "Panel":
        """Rank a pandas or polars frame whose rows' characteristics were known before their return.

        Nothing is lagged or cleaned. The arguments name columns: `weight` holds the market value
        before the return, and `risk_free` is subtracted from it. By default the characteristics
        are the other numeric columns, but for those named like keys, codes or returns.
        """
        from .frames import panel_of_frame

        roles = {"date": date, "symbol": symbol, "ret": ret}
        given = {"weight": weight, "risk_free": risk_free}
        roles |= {role: name for role, name in given.items() if name}
        return panel_of_frame(frame, roles, characteristics)

    def __post_init__(self) -> None:
        for value in (*vars(self).values(), *self.observed.values(), *self.blanks.values()):
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        span = f", {self.dates[0]} to {self.dates[-1]}" if len(self.dates) else ""
        return f"Panel({len(self.returns):,} rows on {len(self.dates):,} dates{span})"

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of stocks on each date."""
        return np.diff(self.starts)

    @cached_property
    def day(self) -> np.ndarray:
        """Each row's position in `dates`."""
        return np.repeat(np.arange(len(self.dates)), self.counts)

    @property
    def labels(self) -> np.ndarray:
        """What scores compare with: every return as the data gives it, however wild or suspect."""
        return self.returns

    @cached_property
    def winsorised(self) -> np.ndarray:
        """What models learn from: returns, with wild ones pulled in towards their date's crowd.

        The limits lie five times the 10%-90% range outside that range, about 14 standard
        deviations out. They use one date alone, so a market crash passes and a bad price does not.
        """
        winsorised = self.returns.copy()
        for rows in self.rows():
            known = np.sort(winsorised[rows][np.isfinite(winsorised[rows])])
            edge = (len(known) + 8) // 10
            if len(known) > 3 and (width := known[-1 - edge] - known[edge]) > 0:
                winsorised[rows].clip(
                    known[edge] - 5 * width, known[-1 - edge] + 5 * width, winsorised[rows]
                )
        return winsorised

    @cached_property
    def traded(self) -> "Panel":
        """The panel with raw returns. Factors are portfolios, which earn each return in full."""
        return self.as_given(self.returns)

    @cached_property
    def vetted(self) -> "Panel":
        """`traded`, with the suspect returns winsorised. Marking one takes the next price."""
        if not self.suspect.any():
            return self.traded
        return self.as_given(np.where(self.suspect, self.winsorised, self.returns))

    def as_given(self, returns: np.ndarray) -> "Panel":
        """The panel with other values for its known returns, which models take as they are."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        parts["returns"] = returns
        other = AsGiven(**parts)
        if "moments" in vars(self):  # few returns differ, so amending Z′r beats starting afresh
            zz, zr = self.moments[0], self.moments[1].copy()
            change = returns - self.winsorised
            rows = np.flatnonzero(np.abs(change) > 0)
            instruments = np.column_stack([self.z[rows], np.ones(len(rows))])
            np.add.at(zr, self.day[rows], instruments * change[rows, None])
            vars(other)["moments"] = zz, zr
        return other

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Z′Z and Z′r for each date, where Z is `z` and then a constant."""
        return self.cross_products(self.z, constant=True)

    @cached_property
    def managed(self) -> np.ndarray:
        """The managed portfolios x = (Z′Z)⁻¹Z′r, a row a date."""
        return least_squares(*self.moments)

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, "Panel"]]:
        """Each fifth of every date's rows, beside a panel in which their returns are missing."""
        fold = (np.arange(len(self.returns)) - self.starts[self.day]) % 5
        held = [fold == k for k in range(5)]
        return [
            (rows, replace(self, returns=np.where(rows, np.nan, self.returns))) for rows in held
        ]

    def cross_products(
        self, columns: np.ndarray, constant: bool = False, missing_weight: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """A′A and A′r for each date, where A is `columns`.

        A missing return counts as a zero of weight `missing_weight`: by default, not at all.
        """
        width = columns.shape[1] + constant
        products = np.zeros((len(self.dates), width + 1, width + 1))
        missing, returns = np.isnan(self.winsorised), np.nan_to_num(self.winsorised)
        holes = self.date_sums(missing)
        for t, rows in enumerate(self.rows()):
            if holes[t] < self.counts[t]:
                block = np.ones((self.counts[t], width + 1))
                block[:, : columns.shape[1]], block[:, -1] = columns[rows], returns[rows]
                if holes[t]:
                    block[missing[rows]] *= missing_weight**0.5
                products[t] = block.T @ block
        return products[:, :-1, :-1], products[:, :-1, -1]

    def rows(self) -> Iterator[slice]:
        """The rows of each date in turn."""
        return map(slice, self.starts[:-1].tolist(), self.starts[1:].tolist())

    def date_sums(self, values: np.ndarray) -> np.ndarray:
        """Add up one value a row within each date, skipping NaN."""
        return np.bincount(self.day, np.where(np.isnan(values), 0, values), len(self.dates))

    def matrix(self, values: np.ndarray, stocks: np.ndarray) -> np.ndarray:
        """One value a row, laid out as dates × `stocks` (positions in `symbols`). A hole is NaN."""
        column = np.full(len(self.symbols), len(stocks))  # the other stocks share a spare column
        column[stocks] = np.arange(len(stocks))
        matrix = np.full((len(self.dates), len(stocks) + 1), np.nan)
        matrix[self.day, column[self.stock]] = values
        return matrix[:, :-1]

    def __getitem__(self, span: slice) -> "Panel":
        """The dates at a slice of positions, sharing this panel's memory and its finished sums."""
        first, last, step = span.indices(len(self.dates))
        if step != 1:
            raise InputError("A panel can be cut only into consecutive dates.")
        starts = self.starts[first : max(first, last) + 1]
        rows = slice(starts[0], starts[-1])
        by_row = {name: getattr(self, name)[rows] for name in ("stock", "z", "returns", "suspect")}
        part = replace(
            self,
            dates=self.dates[first:last],
            starts=starts - starts[0],
            weights=None if self.weights is None else self.weights[rows],
            observed={name: series[first:last] for name, series in self.observed.items()},
            blanks={name: counts[first:last] for name, counts in self.blanks.items()},
            **by_row,
        )
        if "moments" in vars(self):
            moments = tuple(sums[first:last] for sums in self.moments)
            vars(part).update(winsorised=self.winsorised[rows], moments=moments)
        return part

    def __sizeof__(self) -> int:
        """Dask asks, and sends a large argument to each worker once, not with every job."""
        return self.z.nbytes + self.returns.nbytes

    def between(self, after: Day | None = None, until: Day | None = None) -> "Panel":
        """The dates later than `after`, up to and including `until`."""
        first, last = (
            None if day is None else int(self.dates.searchsorted(np.datetime64(day), "right"))
            for day in (after, until)
        )
        return self[first:last]

    def split(self, valid_days: int, test_days: int) -> tuple["Panel", "Panel", "Panel"]:
        """Training, validation and test panels; the last two are counted in calendar days."""
        valid_end = self.dates[-1] - np.timedelta64(test_days, "D")
        train_end = valid_end - np.timedelta64(valid_days, "D")
        return (
            self.between(None, train_end),
            self.between(train_end, valid_end),
            self.between(valid_end),
        )

    def only(self, kept: Sequence[bool] | np.ndarray) -> "Panel":
        """The same rows, with just the characteristics that `kept` marks."""
        names = tuple(compress(self.names, kept))
        return replace(
            self,
            z=self.z.compress(kept, axis=1),
            names=names,
            blanks={name: counts for name, counts in self.blanks.items() if name in names},
            functions=tuple(name for name in self.functions if name in names),
        )

    def without_suspects(self) -> "Panel":
        """The panel with its suspect returns missing. Finding those takes hindsight."""
        returns = np.where(self.suspect, np.nan, self.returns)
        return replace(self, returns=returns, halts=self.halts[~self.halts["suspect"]])

    def coverage(self) -> pl.DataFrame:
        """How often each characteristic had a value, and not a blank that took the middle rank."""
        known = {name: self.counts - self.blanks.get(name, 0) for name in self.names}
        return coverage(known, self.dates, len(self.returns))

    def to_frame(self) -> pl.DataFrame:
        """The panel as a long table: `date`, `symbol`, the characteristics and `ret`."""
        ranks = {name: self.z[:, p] for p, name in enumerate(self.names)}
        returns = pl.Series(self.returns, nan_to_null=True)
        return self.keys().with_columns(**ranks, ret=returns)

    def keys(self) -> pl.DataFrame:
        """The `date` and `symbol` of each row."""
        symbols = pl.Series(self.symbols).gather(self.stock)
        return pl.DataFrame({"date": self.dates[self.day], "symbol": symbols})


class AsGiven(Panel):
    """A panel whose returns models take as they are."""

    @cached_property
    def winsorised(self) -> np.ndarray:
        return self.returns


def coverage(known: dict[str, np.ndarray], dates: np.ndarray, rows: int) -> pl.DataFrame:
    """Each characteristic's `share` of the rows, its number of `dates`, and the `first` and `last`.

    `known` counts its values on each date.
    """
    given = [pl.Series(dates[column > 0]) for column in known.values()]
    return pl.DataFrame(
        {
            "characteristic": list(known),
            "share": [column.sum() / max(rows, 1) for column in known.values()],
            "dates": [len(days) for days in given],
            "first": pl.Series([days.min() for days in given], dtype=pl.Date),
            "last": pl.Series([days.max() for days in given], dtype=pl.Date),
        }
    )


def least_squares(gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """Solve each date's normal equations; a date without returns gives NaN.

    A tiny ridge gives the shortest solution where columns coincide, as the pseudo-inverse would.
    """
    size = np.trace(gram, axis1=1, axis2=2)[:, None, None]
    ridge = np.where(size > 0, 1e-12 * size, 1) * np.eye(gram.shape[-1])
    return np.where(size > 0, np.linalg.solve(gram + ridge, cross[..., None]), np.nan)[..., 0]
