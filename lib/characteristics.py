"""What was known about each stock on each date.

A characteristic is a function that returns a polars expression over one stock's history, in
which a row is a date of the trading calendar. To add one, write it and list it in `BUILT_IN`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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


def trailing_mean(values: pl.Expr, length: int) -> pl.Expr:
    """The mean over the last `length` dates, if at least two thirds of them have a value."""
    return values.rolling_mean(length, min_samples=math.ceil(2 * length / 3))


def compounded(length: int) -> pl.Expr:
    """The return over the last `length` dates; an unknown day counts as the window's average."""
    growth = pl.col("ret").clip(lower_bound=-0.9999).log1p()  # a total loss has no logarithm
    return (length * trailing_mean(growth, length)).exp() - 1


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


BUILT_IN: dict[str, Callable[[Windows], pl.Expr]] = {
    function.__name__: function
    for function in (dollar_volume, volatility, reversal, momentum, mean_return, beta)
}


def available(prices: Prices) -> tuple[str, ...]:
    """Every characteristic that `prices` can supply."""
    has_volume = "dollar_volume" in prices.table.columns
    built_in = (name for name in BUILT_IN if has_volume or name != "dollar_volume")
    return tuple(dict.fromkeys((*built_in, *prices.characteristics)))


def measure(prices: Prices, names: Sequence[str]) -> pl.DataFrame:
    """The unranked characteristics known at each date's close, for stocks with a year of history.

    Beside `date`, `symbol` and `names` stand the date's own return `_ret`, and the next date's with
    its flag: `_next_ret`, `_next_suspect`. Nowhere else is the past joined to the future.
    """
    if unknown := [name for name in names if name not in available(prices)]:
        raise InputError(
            f"The data cannot supply the characteristic {unknown[0]!r}. "
            f"Choose from {', '.join(available(prices))}."
        )
    year = PERIODS_PER_YEAR[prices.frequency]
    windows = Windows(year // 12, year)
    market = pl.col("ret").clip(-0.5, 0.5).mean().over("date")  # one bad price must not move it
    columns = {
        name: pl.col(name) if name in prices.characteristics else BUILT_IN[name](windows)
        for name in names
    } | {
        "_next_ret": pl.col("ret").shift(-1),
        "_next_suspect": pl.col("suspect").shift(-1),
        "_ret": pl.col("ret"),
        "_age": pl.int_range(pl.len()),
    }
    return (
        on_calendar(prices.table)
        .with_columns(_market=pl.when(pl.col("ret").is_not_null()).then(market))
        .select("date", "symbol", **{k: value.over("_stock") for k, value in columns.items()})
        .filter(pl.col("date").is_not_null(), pl.col("_age") >= year)
        .with_columns(pl.when(pl.col(name).is_finite()).then(pl.col(name)) for name in names)
        .drop("_age")
        .collect()
    )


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
