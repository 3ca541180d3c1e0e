"""Moves that look like errors in the data. They are named and marked, and never changed."""

import math

import polars as pl

from ..prices import Frequency
from .options import Log
from .values import returns_from

SPLITS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
SPIKE: dict[Frequency, float] = {"daily": 1.8, "monthly": 4}  # a price ratio that then reverses
ABSURD: dict[Frequency, float] = {"daily": 8, "monthly": 20}  # a rise that hardly ever happens
DOUBTFUL = "Moves that could be either splits or news"


def suspects(rows: pl.DataFrame, frequency: Frequency, log: Log) -> pl.Series:
    """Mark likely errors. News brings a surge of trading, which a split or a typo does not."""
    source = returns_from(rows)
    jumps = _jumps(rows)
    move, surge = pl.col("move"), pl.col("surge").fill_null(False)
    quiet = ~pl.col("surge").fill_null(True)  # known to be quiet, as opposed to unknown

    def near(ratios: tuple[float, ...], tolerance: float) -> pl.Expr:
        return pl.any_horizontal((move.abs() - math.log(r)).abs() < tolerance for r in ratios)

    large = move.abs() > math.log(SPIKE[frequency])
    undone = (move + move.shift(-1)).abs() < 0.15 * move.abs()
    spike = (large & undone & (pl.col("row").diff().shift(-1) == 1) & ~surge).fill_null(False)
    unexplained = near(SPLITS, 0.03) & ~surge & (frequency == "daily")
    split = {
        "price": (near(SPLITS, 0.05) & ~surge) | (near((1.5,), 0.02) & quiet),
        "adjusted_price": unexplained & quiet,
        "return": pl.lit(False),
    }[source]
    absurd = (move > math.log(ABSURD[frequency])) & ~surge | (move > math.log(100))
    if source != "return":
        absurd |= move < -math.log(100)
    jumps = jumps.with_columns(
        kind=pl.when(spike | spike.shift(fill_value=False))
        .then(pl.lit("Price spikes that reverse at once"))
        .when(split)
        .then(pl.lit("Likely unadjusted splits"))
        .when(absurd)
        .then(pl.lit("Jumps too large to believe"))
        .when(unexplained)
        .then(pl.lit(DOUBTFUL))
    ).drop_nulls("kind")
    for (kind,), found in jumps.group_by("kind", maintain_order=True):
        worst = found.sort(move.abs(), descending=True, maintain_order=True).head(3)
        examples = ", ".join(
            f"{symbol} on {date} ({ret:+.0%})"
            for symbol, date, ret in worst.select("symbol", "date", "ret").rows()
        )
        more = f", and {found.height - worst.height:,} more" if found.height > worst.height else ""
        log.notes.append(f"{kind}: {examples}{more}. Scores still count such moves.")
    marked = jumps.filter(pl.col("kind") != DOUBTFUL)["row"]
    return pl.repeat(False, rows.height, eager=True).scatter(marked, True)


def _jumps(rows: pl.DataFrame) -> pl.DataFrame:
    """The few large moves: their row, log size, and whether trading surged (null if unknown)."""
    ret = pl.col("move").alias("ret")
    at = rows.select(pl.arg_where((ret > 0.4) | (ret < -0.3))).to_series().cast(pl.Int64)
    jumps = rows.select("symbol", "date", ret)[at].with_columns(row=at, move=pl.col("ret").log1p())
    if "volume" in rows.columns and "dollar_volume" not in rows.columns:
        # A split multiplies the shares traded, so look at their value too, by whatever price.
        price = pl.col("adjusted_price") if "adjusted_price" in rows.columns else 1
        rows = rows.with_columns(dollar_volume=price * pl.col("volume"))
    surges = []
    for measure in {"volume", "dollar_volume"} & set(rows.columns):
        past = [(at - back).clip(0) for back in range(1, 22)]
        earlier = [
            pl.when(rows["stock"][row] == rows["stock"][at]).then(rows[measure][row])
            for row in past
        ]
        surges.append(rows[measure][at] > 2 * pl.concat_list(earlier).list.median())
    return jumps.with_columns(
        surge=pl.all_horizontal(surges) if surges else pl.lit(None, pl.Boolean)
    )
