"""The panels on which we race. No score on their test dates chose a setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from lib.characteristics import TEXTBOOK
from lib.datasets import load_prices
from lib.datasets.reading import read_prices
from lib.models.base import Model
from lib.simulate import Simulation, simulate_dense, simulate_market
from lib.study import Settings, Split, make_splits
from lib.universe import make_panel


class Track(NamedTuple):
    """A split to race on, the number of factors to fit and, in a simulation, the truth."""

    name: str
    split: Split
    n_factors: int
    truth: Model | None = None


def textbook_split(data: str, start: str = "2005-01-01", end: str = "2018-03-27") -> Split:
    """The 500 stocks with the textbook's characteristics; 185 days validate and 180 test."""
    panel = make_panel(load_prices(data), TEXTBOOK, start=start, end=end)
    return Split(*panel.split(valid_days=185, test_days=180))


def windows(data: str) -> Iterator[Track]:
    """The textbook's setting, moved to five other decades."""
    for year in 2010, 2012, 2015, 2019, 2020:
        split = textbook_split(data, f"{year - 9}-01-01", f"{year}-12-31")
        yield Track(f"{year - 9} to {year}", split, 5)


def simulated(name: str, market: Simulation) -> Track:
    """Two thirds of the dates train, and a sixth each validate and test."""
    panel, sixth = market.panel, len(market.panel.dates) // 6
    split = Split(panel[: 4 * sixth], panel[4 * sixth : 5 * sixth], panel[5 * sixth :])
    return Track(name, split, market.truth.true_factors.shape[1], market.truth)


def dense() -> Iterator[Track]:
    """Markets in which every characteristic matters."""
    for shape in (1000, 600, 40, 5), (500, 360, 30, 3), (2000, 240, 94, 4):
        name = "{:,} stocks, {} months, P = {}, K = {}".format(*shape)
        yield simulated(name, simulate_dense(*shape))


def others(data: str) -> Iterator[Track]:
    """Small, monthly and unbalanced panels, and markets in which three characteristics matter."""
    prices = load_prices(data)
    months = prices.table.group_by("symbol", pl.col("date").dt.month_end()).agg(
        ret=(pl.col("ret") + 1).product() - 1
    )
    late = pl.date(2020, 3, 1) - pl.duration(days=7000 // pl.col("symbol").rank("dense").sqrt())
    panels = {
        "20 stocks": make_panel(load_prices("sample")),
        "500 stocks, monthly": make_panel(read_prices(months)),
        "a handful of stocks growing to 500": make_panel(
            replace(prices, table=prices.table.filter(pl.col("date") >= late))
        ),
    }
    for name, panel in panels.items():
        yield Track(name, make_splits(panel, Settings())[0], 3)
    for stocks, days, width in (300, 900, 30), (200, 240, 50):
        name = f"sparse: {stocks} stocks, {days} days, P = {width}"
        yield simulated(name, simulate_market(stocks, days, characteristics=width))
