"""One row for each stock and date, on a calendar of real trading dates."""

import polars as pl

from ..._support.errors import InputError
from ..prices import Frequency
from .options import Log, Options
from .values import returns_from

LONGEST_CLOSURE = 14  # days; a longer silence is a hole in the data, not a holiday
SAME_STOCK = pl.col("stock") == pl.col("stock").shift()
REPEAT = SAME_STOCK & (pl.col("date") == pl.col("date").shift())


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


def without_duplicates(rows: pl.DataFrame, options: Options, log: Log) -> pl.DataFrame:
    """Collapse rows that agree. Refuse rows that disagree, unless told which to keep."""
    if not rows.select(REPEAT.any()).item():
        return rows
    everything = pl.struct(pl.exclude("symbol"))
    copy = ~(
        everything.is_last_distinct()
        if options.duplicates == "last"
        else everything.is_first_distinct()
    )
    rows = log.set_aside(rows, copy, "exact duplicate")
    later, earlier = REPEAT.fill_null(False), REPEAT.shift(-1).fill_null(False)
    if options.duplicates:
        unwanted = {"first": later, "last": earlier, "drop": later | earlier}[options.duplicates]
        return log.set_aside(rows, unwanted, "conflicting duplicate")
    conflicts = rows.select(pl.arg_where(earlier & ~later)).to_series()
    if conflicts.is_empty():
        return rows
    one, other = rows.slice(conflicts[0], 2).to_dicts()
    role = next(role for role in one if one[role] != other[role])
    name = options.own[int(role[4:])] if role.startswith("own ") else role.replace("_", " ")
    hint = ""
    if rows["stock"].n_unique() == 1 and "symbol" not in log.columns:
        hint = " If the rows are different stocks, give --columns symbol=NAME."
    raise InputError(
        f"Duplicate rows conflict for {len(conflicts):,} of the (date, symbol) pairs: "
        f"{one['symbol']} on {one['date']} has {name} {one[role]} and also {other[role]}. Choose "
        f"with --duplicates first, last or drop.{hint}"
    )


def without_stray_dates(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Set aside weekends and holidays: dates that most stocks skip, or on which nothing moves.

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
    stray = dates.filter(
        (4 * stocks - 2 < pl.min_horizontal(earlier, later))  # under a quarter, or one of three
        | (weekend & (2 * stocks <= pl.max_horizontal(earlier, later)))
        | (weekend & (stocks == 1) & ~habit)
        | (pl.col("still") & (stocks >= 5))
    )["date"]
    return log.set_aside(rows, pl.col("date").is_in(stray.implode()), "stray holiday or weekend")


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
            f"before {holes[0]}. No return is computed across a hole."
        )
    return rows.join(calendar, on="date", how="left", maintain_order="left")
