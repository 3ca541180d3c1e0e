"""The calendar: daily or monthly, of the dates on which every market in the data was open."""

import polars as pl

from ..._support.errors import InputError
from ..prices import Frequency
from .names import listed
from .options import Log
from .values import returns_from

LONGEST_CLOSURE = 14  # days; a longer silence is a hole in the data, not a holiday
SAME_STOCK = pl.col("stock") == pl.col("stock").shift()


def in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Number the stocks, and sort by stock and date. Ties keep the order of the source."""
    symbols = rows["symbol"].unique().sort()
    if symbols.str.to_uppercase().n_unique() < len(symbols):
        # aapl is AAPL, unless both have a row on one date: BCpC and BCPC are two securities.
        upper = pl.col("symbol").str.to_uppercase()
        distinct = (pl.col("symbol").n_unique().over(upper, "date") > 1).alias("distinct")
        merge = (pl.col("symbol").n_unique() > 1) & ~pl.col("distinct").any()
        merged = pl.when(merge.over(upper)).then(upper).otherwise("symbol")
        rows = rows.with_columns(distinct).with_columns(symbol=merged).drop("distinct")
    rows = rows.with_columns(stock=pl.col("symbol").cast(pl.Enum(symbols)).to_physical())
    key = pl.col("stock").cast(pl.Int64) * 10**7 + pl.col("date").cast(pl.Int64)
    if rows.select(key).to_series().is_sorted():
        return rows
    return rows.sort(key, maintain_order=True)


def find_frequency(rows: pl.DataFrame) -> Frequency:
    """Daily or monthly, from the usual step between one stock's dates."""
    step = pl.col("date").cast(pl.Int32).diff()
    usual = rows.select(step.filter(SAME_STOCK & (step > 0)).quantile(0.5, "lower")).item()
    if usual is None:
        raise InputError("No stock has more than one date: too little history. Give more dates.")
    if usual <= 4:
        return "daily"
    if 25 <= usual <= 35:
        return "monthly"
    kind = {7: " (weekly)", 91: " (quarterly)", 92: " (quarterly)", 365: " (yearly)"}.get(usual, "")
    raise InputError(
        f"The dates are usually {usual:.0f} days apart{kind}. Give daily or monthly data."
    )


def one_date_a_month(rows: pl.DataFrame) -> pl.DataFrame:
    """Date each month's rows by the latest of them."""
    return rows.with_columns(pl.col("date").max().over(pl.col("date").dt.month_start()))


def on_shared_dates(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Take stray dates, and those on which a market was closed, off the calendar.

    No move is lost: each becomes part of its stock's return to the next date that stays.
    """
    rows = _without(rows, _stray_dates(rows), "stray holiday or weekend", log)
    closures = _closures(rows)
    if len(closures):
        log.notes.append(
            f"The data mixes calendars: {listed(closures['symbol'].unique().sort().to_list())} "
            f"are closed on {closures['date'].n_unique():,} dates when others trade. The others' "
            "moves on those dates count as part of the next date's return."
        )
    return _without(rows, closures["date"], "another market was closed", log)


def _without(rows: pl.DataFrame, dates: pl.Series, reason: str, log: Log) -> pl.DataFrame:
    off = pl.col("date").is_in(dates.unique().implode())
    if len(dates) and returns_from(rows) == "return":  # a price carries its moves by itself
        joins = (off.shift() & SAME_STOCK).fill_null(False)
        compounded = (1 + pl.col("return")).cum_prod().over((~joins).cum_sum()) - 1
        rows = rows.with_columns(
            pl.when(joins).then(compounded).otherwise("return").alias("return")
        )
    return log.set_aside(rows, off, reason)


def _stray_dates(rows: pl.DataFrame) -> pl.Series:
    """Weekends and holidays: dates that most stocks skip, or on which nothing moves.

    A date is judged by its near neighbours, so a thin early period stays, as does a last weekday.
    """
    source = returns_from(rows)
    before = 0 if source == "return" else pl.when(SAME_STOCK).then(pl.col(source).shift())
    dates = (
        rows.select("date", still=pl.col(source).eq_missing(before))
        .group_by("date")
        .agg(pl.col("still").all(), stocks=pl.len())
        .sort("date")
    )
    stocks, day = pl.col("stocks"), pl.col("date").cast(pl.Int32)
    earlier, later = (
        pl.max_horizontal(0, *(stocks.shift(side * step) for step in range(1, 5)))
        for side in (1, -1)
    )
    weekend = pl.col("date").dt.weekday() > 5
    habit = pl.any_horizontal(
        day.is_in((day + step).filter(weekend).implode()) for step in (-7, 7)
    )  # markets that open at weekends do so every week
    return dates.filter(
        (4 * stocks - 2 < pl.min_horizontal(earlier, later))  # under a quarter, or one of three
        | (weekend & (2 * stocks <= pl.max_horizontal(earlier, later)))
        | (weekend & (stocks == 1) & ~habit)
        | (pl.col("still") & (stocks >= 5))
    )["date"]


def _closures(rows: pl.DataFrame) -> pl.DataFrame:
    """Each `symbol` and `date` that it missed because its market was closed.

    A halt strikes one stock at random. A closure comes back every week, or strikes the same
    stocks, a twentieth or more of all, again and again.
    """
    days = rows["date"].unique().sort()
    at, first, end = pl.col("at"), pl.col("first"), pl.col("end")
    places = rows.select("stock", "symbol", at=days.search_sorted(rows["date"]).cast(pl.Int64))
    spells = (
        places.with_columns(first=pl.when(SAME_STOCK).then(at.shift() + 1), end=at)
        .filter((end - first).is_between(1, 10))
        .with_columns(date=pl.lit(days).gather(first))
        .group_by("symbol")
        .agg(first, end, spells=pl.len(), habit=(pl.col("date").diff().dt.total_days() == 7).sum())
    )
    again = pl.col("spells") > 1
    missed = (
        spells.with_columns(weekly=pl.col("habit") >= (0.7 * pl.col("spells")).clip(8))
        .filter(pl.col("weekly") | (again & (pl.len().over(first, end) > 1)))
        .explode("first", "end")
        .select("symbol", "weekly", at=pl.int_ranges(first, end))
        .explode("at")
        .filter(pl.col("weekly") | (20 * pl.len().over(at) >= len(rows) / len(days)))
    )
    return missed.select("symbol", date=days.gather(missed["at"]))


def with_periods(rows: pl.DataFrame, frequency: Frequency, log: Log) -> pl.DataFrame:
    """Number the dates as `period`, skipping across a hole, and mark the date `after_hole`."""
    date = pl.col("date")
    if frequency == "monthly":
        step = (date.dt.year() * 12 + date.dt.month()).diff()
    else:
        days = date.cast(pl.Int32).diff()
        step = pl.when(days > LONGEST_CLOSURE).then(days * 5 // 7).otherwise(1)
    calendar = (
        rows.select(date.unique().sort())
        .with_columns(step=step.fill_null(1))
        .select("date", period=pl.col("step").cum_sum(), after_hole=pl.col("step") > 1)
    )
    if len(holes := calendar.filter("after_hole")["date"]):
        log.notes.append(
            f"Holes in the calendar, where no stock has data: {len(holes):,}, the first just "
            f"before {holes[0]}. A move across a hole is not scored as one period's."
        )
    return rows.join(calendar, on="date", how="left", maintain_order="left")
