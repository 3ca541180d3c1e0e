"""What was known about each stock on each date.

A characteristic is a function from `Windows` to a polars expression over one stock's history, in
which a row is a date of the trading calendar. `make_panel` takes a reader's own beside the names
in `BUILT_IN`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ._support.errors import InputError
from .datasets.prices import PERIODS_PER_YEAR, Prices

TEXTBOOK = ("dollar_volume", "volatility", "reversal", "momentum", "mean_return")
DEFAULT = ("dollar_volume", "volatility", "reversal", "momentum", "beta")


@dataclass(frozen=True)
class Windows:
    """Window lengths in dates: 21 and 252 for daily data, 1 and 12 for monthly."""

    month: int
    year: int


Characteristic = Callable[[Windows], pl.Expr]


def trailing_mean(values: pl.Expr, length: int) -> pl.Expr:
    """The mean over the last `length` dates, if at least two thirds of them have a value."""
    return values.rolling_mean(length, min_samples=math.ceil(2 * length / 3))


def compounded(length: int) -> pl.Expr:
    """The return over the last `length` dates, with any move across a gap."""
    growth = pl.coalesce("ret", "gap_ret").clip(lower_bound=-0.9999).log1p()  # -1 has no logarithm
    return growth.rolling_sum(length, min_samples=math.ceil(2 * length / 3)).exp() - 1


def dollar_volume(windows: Windows) -> pl.Expr:
    """The mean log dollar volume over a month."""
    return trailing_mean(pl.col("dollar_volume").log(), windows.month)


def volatility(windows: Windows) -> pl.Expr:
    """The standard deviation of returns over a month of days, or a year of months."""
    length = windows.month if windows.month > 1 else windows.year
    return pl.col("ret").rolling_std(length, min_samples=math.ceil(2 * length / 3))


def reversal(windows: Windows) -> pl.Expr:
    """The return over the last month."""
    return compounded(windows.month)


def momentum(windows: Windows) -> pl.Expr:
    """The return from a year ago to a month ago."""
    return compounded(windows.year - windows.month).shift(windows.month)


def mean_return(windows: Windows) -> pl.Expr:
    """The mean return over the last month: almost `reversal` again."""
    return trailing_mean(pl.col("ret"), windows.month)


def beta(windows: Windows) -> pl.Expr:
    """The slope of a year's returns on the equal-weighted market's."""
    stock, market = pl.col("ret"), pl.col("_market")
    r, m, rm, mm = (
        trailing_mean(values, windows.year) for values in (stock, market, stock * market, market**2)
    )
    return (rm - r * m) / (mm - m**2)


BUILT_IN: dict[str, Characteristic] = {
    function.__name__: function
    for function in (dollar_volume, volatility, reversal, momentum, mean_return, beta)
}


def available(prices: Prices) -> tuple[str, ...]:
    """Every characteristic that `prices` can supply."""
    has_volume = "dollar_volume" in prices.table.columns
    built_in = (name for name in BUILT_IN if has_volume or name != "dollar_volume")
    return tuple(dict.fromkeys((*built_in, *prices.characteristics)))


def name_of(characteristic: str | Characteristic) -> str:
    """A name, or a function's."""
    name = getattr(characteristic, "__name__", characteristic)
    if (
        not isinstance(name, str)
        or name in ("<lambda>", "date", "symbol", "ret")
        or name[:1] == "_"
    ):
        raise InputError(
            f"{name!r} cannot be a characteristic. Give a name, or a function written with `def` "
            "and named for what it measures."
        )
    return name


def measure(prices: Prices, characteristics: Sequence[str | Characteristic]) -> pl.DataFrame:
    """The unranked characteristics known at each date's close, for stocks with a year of history.

    Beside `date`, `symbol` and those stand the row's `_ret`, `_stale` and `_delisted`, and the next
    date's `_next_ret` and `_next_suspect`. Nowhere else is the past joined to the future.
    """
    year = PERIODS_PER_YEAR[prices.frequency]
    columns = {
        name_of(c): _expression(c, prices, Windows(year // 12, year)) for c in characteristics
    }
    within_stock = columns | {
        "_next_ret": pl.col("ret").shift(-1),
        "_next_suspect": pl.col("suspect").shift(-1),
        "_age": pl.int_range(pl.len()),
    }
    market = pl.col("ret").clip(-0.5, 0.5).mean().over("date")  # one bad price must not move it
    measured = (
        on_calendar(prices.table)
        .with_columns(_market=pl.when(pl.col("ret").is_not_null()).then(market))
        .select(
            "date",
            "symbol",
            pl.col("ret", "stale", "delisted").name.prefix("_"),
            **{name: value.over("_stock") for name, value in within_stock.items()},
        )
        .filter(pl.col("date").is_not_null(), pl.col("_age") >= year)
        .with_columns(pl.when(pl.col(name).is_finite()).then(pl.col(name)) for name in columns)
        .drop("_age")
    )
    try:
        return measured.collect()
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"A characteristic cannot be computed: {cause}") from error


def _expression(characteristic: str | Characteristic, prices: Prices, windows: Windows) -> pl.Expr:
    if not isinstance(characteristic, str):
        name = name_of(characteristic)
        if name in available(prices) and characteristic is not BUILT_IN.get(name):
            raise InputError(f"There is a characteristic called {name!r} already. Rename yours.")
        if not isinstance(values := characteristic(windows), pl.Expr):
            raise InputError(f"{name} must return a polars expression.")
        return values.cast(pl.Float64)
    if characteristic not in available(prices):
        raise InputError(
            f"The data cannot supply the characteristic {characteristic!r}. "
            f"Choose from {', '.join(available(prices))}."
        )
    own = characteristic in prices.characteristics
    return pl.col(characteristic) if own else BUILT_IN[characteristic](windows)


def check_characteristic(characteristic: Characteristic, prices: Prices) -> None:
    """Put a characteristic through the checks that ours pass, and raise at the first it fails.

    Its values must stay the same when later rows are removed, and when the stocks are renamed.
    """
    name, table, dates = name_of(characteristic), prices.table, prices.calendar

    def values(rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.sort("symbol", "date")
        return measure(replace(prices, table=rows), [characteristic]).select("date", "symbol", name)

    def differ(some: pl.DataFrame) -> bool:
        both = some.rename({name: "_again"}).join(whole, ["date", "symbol"])
        return not np.allclose(both["_again"], both[name], 1e-6, 1e-12, equal_nan=True)

    whole = values(table)
    if whole[name].drop_nulls().n_unique() < 2:
        raise InputError(f"{name} does not vary, or has no value after a year of history.")
    for last in dates.filter(dates >= whole["date"].min()).gather_every(len(dates) // 7 + 1):
        if differ(values(table.filter(pl.col("date") <= last))):
            raise InputError(f"{name} uses the future: rows after {last} change its past values.")
    swap = pl.col("symbol").replace(prices.symbols, prices.symbols[::-1])
    if differ(values(table.with_columns(swap)).with_columns(swap)):
        raise InputError(f"{name} depends on the stocks' names, or on their order.")


def on_calendar(table: pl.DataFrame) -> pl.LazyFrame:
    """Give each stock an empty row for each date it missed, so that counting rows counts dates."""
    calendar = table["date"].unique().sort()
    position = pl.col("date").replace_strict(calendar, pl.int_range(len(calendar), eager=True))
    stock, slot = pl.col("_stock"), pl.col("_slot")  # a slot is a cell of the stocks × dates grid
    rows = table.with_columns(_stock=pl.col("symbol").rle_id().cast(pl.Int64))
    rows = rows.with_columns(_slot=stock * len(calendar) + position)
    missed = (
        rows.select(stock, slot, _after=slot.shift() + 1, _same=stock == stock.shift())
        .filter("_same", pl.col("_after") < slot)
        .select(stock, _slot=pl.int_ranges("_after", slot))
        .explode("_slot")
    )
    return rows.merge_sorted(pl.concat([rows.clear(), missed], how="diagonal"), "_slot").lazy()


def centred_rank(name: str) -> pl.Expr:
    """The rank within a date, scaled to 2·rank/(N+1) − 1. A missing value goes in the middle."""
    values = pl.col(name)
    return (2 * values.rank() / (values.count() + 1) - 1).over("date").fill_null(0).alias(name)
