"""From prices to a point-in-time panel: who is eligible on each date, and what was known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from ._support.errors import InputError
from .characteristics import BUILT_IN, DEFAULT, available, centred_rank, measure
from .datasets.prices import PERIODS_PER_YEAR, Prices
from .panels import Panel


def make_panel(
    prices: Prices,
    characteristics: Sequence[str] | None = None,
    *,
    top: int = 500,
    start: date | str | None = None,
    end: date | str | None = None,
    ahead: bool = False,
) -> Panel:
    """Rank the `top` most liquid stocks' characteristics, and pair them with the next returns.

    A stock is eligible on a date if it traded then and has a year of history. Prices outside
    `start` to `end` are ignored. With `ahead`, the panel ends on the date after the data does,
    which has characteristics but no returns yet.
    """
    prices, notes = within(prices, start, end), []
    has_volume = "dollar_volume" in available(prices)
    if not has_volume:
        notes.append(
            "The data has no volume, so there is no dollar_volume characteristic and every stock "
            "with a year of history is eligible."
        )
    if characteristics is None:
        characteristics = [n for n in (*DEFAULT, *prices.characteristics) if n in available(prices)]
    names = tuple(dict.fromkeys(characteristics))
    if not names or top < 1:
        raise InputError("A panel needs at least one characteristic, and `top` at least 1.")
    needed = tuple(dict.fromkeys(names + ("dollar_volume",) * has_volume))
    calendar = prices.table["date"].unique().sort()
    known = (
        measure(prices, needed)
        .lazy()
        .drop_nulls([name for name in needed if name in BUILT_IN])
        .filter(ahead | (pl.col("date") < calendar[-1]))
        .sort("date", maintain_order=True)  # which speeds up everything done within a date
        .collect()
    )
    if has_volume:
        place = pl.col("dollar_volume").rank("min", descending=True).over("date")
        known = known.filter(place <= top)
    fewest = len(names) + 2  # one more than the managed portfolios, which would fit exactly
    crowded = known.filter(pl.len().over("date") >= fewest)
    if crowded.is_empty():
        raise too_thin(prices, min(top, prices.table["symbol"].n_unique()), fewest)
    if thin := known["date"].n_unique() - crowded["date"].n_unique():
        notes.append(f"Dates left out for having fewer than {fewest} eligible stocks: {thin:,}.")

    # Ordering a date's rows by rank, not by name, makes results independent of the symbols.
    ranked = crowded.with_columns(centred_rank(name).cast(pl.Float32) for name in names)
    ranked = ranked.sort("date", *names, "_ret", maintain_order=True)
    check_distinct(ranked, names)
    runs, symbols = ranked["date"].rle().struct.unnest(), ranked["symbol"].unique().sort()
    following = calendar.append(next_date(prices)).gather(calendar.search_sorted(runs["value"]) + 1)
    return Panel(
        dates=following.to_numpy(),
        starts=np.concatenate([[0], runs["len"].cast(pl.Int64).cum_sum()]),
        symbols=symbols.to_numpy().astype(str),
        stock=ranked["symbol"].cast(pl.Enum(symbols)).to_physical().to_numpy().astype(np.int32),
        z=ranked.select(names).to_numpy(order="c"),
        returns=ranked["_next_ret"].to_numpy(),
        suspect=ranked["_next_suspect"].fill_null(False).to_numpy(),
        names=names,
        periods_per_year=PERIODS_PER_YEAR[prices.frequency],
        notes=tuple(notes),
    )


def within(prices: Prices, start: date | str | None, end: date | str | None) -> Prices:
    """The prices from `start` to `end`, both included."""
    first = date.fromisoformat(str(start)) if start else date.min
    last = date.fromisoformat(str(end)) if end else date.max
    table = prices.table.filter(pl.col("date").is_between(first, last))
    if table.is_empty():
        dates = prices.table["date"]
        raise InputError(
            f"No prices lie between the start and end dates: the data runs from {dates.min()!s} "
            f"to {dates.max()!s}. Widen or drop `start` and `end`."
        )
    return replace(prices, table=table)


def next_date(prices: Prices) -> pl.Series:
    """The date after the data ends: the next month's end, or the next day that could trade."""
    dates = prices.table["date"]
    last = dates.top_k(1)
    if prices.frequency == "monthly":
        return last.dt.offset_by("1mo").dt.month_end()
    trades_at_weekends = bool((dates.dt.weekday() > 5).any())
    return last.dt.add_business_days(1, week_mask=[True] * 5 + [trades_at_weekends] * 2)


def too_thin(prices: Prices, stocks: int, fewest: int) -> InputError:
    """Say why no date has enough eligible stocks."""
    year, dates = PERIODS_PER_YEAR[prices.frequency], prices.table["date"].n_unique()
    if stocks < fewest:
        return InputError(
            f"Too few stocks: {stocks}, where {fewest - 2} characteristics need at least {fewest} "
            "on a date. Supply more stocks (or raise `top`), or choose fewer `characteristics`."
        )
    return InputError(
        f"Too little history: a stock is eligible after a year ({year} dates), and none of the "
        f"{dates} dates has {fewest} such stocks. Supply a longer history, or an earlier `start`."
    )


def check_distinct(ranked: pl.DataFrame, names: Sequence[str]) -> None:
    """Refuse a characteristic that cannot tell stocks apart, or that repeats another."""
    for p, name in enumerate(names):
        if not (ranked[name] != 0).any():
            raise InputError(
                f"The characteristic {name!r} is constant across stocks on every date, so it "
                "says nothing. Leave it out of `characteristics`."
            )
        for other in names[:p]:
            if ranked[name].equals(ranked[other]):
                raise InputError(
                    f"The characteristics {other!r} and {name!r} rank the stocks identically on "
                    "every date. Leave one of the repeated pair out of `characteristics`."
                )
