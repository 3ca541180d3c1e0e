"""Simulated markets, in which the true loadings and factors are known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from .datasets.prices import PERIODS_PER_YEAR, Frequency
from .models.base import Model
from .panels import Panel

LoadingFunction = Callable[[np.ndarray], np.ndarray]  # rows × P characteristics to rows × K


def curved_loadings(z: np.ndarray) -> np.ndarray:
    """The course's market: a slope, a bowl and a step, each in one characteristic."""
    return np.column_stack([1 + z[:, 0] / 2, 3 * z[:, 1] ** 2 - 1, np.tanh(4 * z[:, 2])])


def linear_loadings(z: np.ndarray) -> np.ndarray:
    """The linear design of Gu, Kelly and Xiu."""
    return z[:, :3] * [1.2, 1, 0.8]


def nonlinear_loadings(z: np.ndarray) -> np.ndarray:
    """The nonlinear design of Gu, Kelly and Xiu."""
    return np.column_stack([z[:, 0] ** 2, 2 * z[:, 0] * z[:, 1], 0.6 * np.sign(z[:, 2])])


DESIGNS: dict[str, LoadingFunction] = {"linear": linear_loadings, "nonlinear": nonlinear_loadings}


@dataclass
class Truth(Model):
    """The model that made a simulation. It has nothing to learn."""

    learns = False

    function: LoadingFunction
    dates: np.ndarray
    true_factors: np.ndarray

    def fit(self, train: Panel, valid: Panel | None = None) -> Self:
        return self

    def loadings(self, panel: Panel) -> np.ndarray:
        return self.function(panel.z)

    def factors(self, panel: Panel) -> np.ndarray:
        return self.true_factors[self.dates.searchsorted(panel.dates)]


@dataclass(frozen=True)
class Simulation:
    """A panel, the model behind it, and the series from which its factors were drawn."""

    panel: Panel
    truth: Truth
    drivers: np.ndarray

    def to_frame(self) -> pl.DataFrame:
        """The market as a reader's file would hold it: each date's return and closing ranks."""
        rows = self.panel.to_frame().sort("symbol", "date")
        return rows.with_columns(pl.col(self.panel.names).shift(-1).over("symbol"))


def simulate_market(
    stocks: int = 500,
    dates: int = 1260,
    *,
    characteristics: int = 5,
    loadings: LoadingFunction = curved_loadings,
    volatilities: tuple[float, ...] = (0.01, 0.005, 0.005),
    premia: tuple[float, ...] = (0.0, 0.0, 0.0),
    noise: float = 0.015,
    exit_rate: float = 0.0005,
    frequency: Frequency = "daily",
    seed: int = 0,
) -> Simulation:
    """A market with independent normal factors whose means are `premia`: by default, none.

    `noise` is the standard deviation of the fat-tailed noise. On each date a stock delists with
    probability `exit_rate`, leaving no return, and a new one lists in its place.
    """
    rng = np.random.default_rng(seed)
    factors = rng.normal(premia, volatilities, (dates, len(volatilities)))
    persistence = rng.uniform(0.97, 0.999, characteristics)
    scale = noise * np.sqrt(3 / 5)  # a t(5) draw has variance 5/3
    panel, truth = generate(
        rng, stocks, persistence, loadings, factors, scale, exit_rate, frequency
    )
    return Simulation(panel, truth, factors)


def simulate_paper(loadings: LoadingFunction, seed: int = 0) -> Simulation:
    """One draw of the Monte Carlo in section 4 of Gu, Kelly and Xiu: 200 stocks, 180 months."""
    rng = np.random.default_rng(seed)
    drivers = rng.normal(0.03, 0.1, (180, 50))
    factors = drivers[:, :3] + rng.normal(0, 0.01, (180, 3))
    panel, truth = generate(rng, 200, rng.uniform(0.9, 1, 50), loadings, factors, 0.1, 0, "monthly")
    return Simulation(panel, truth, drivers)


def generate(
    rng: np.random.Generator,
    stocks: int,
    persistence: np.ndarray,
    loadings: LoadingFunction,
    factors: np.ndarray,
    noise_scale: float,
    exit_rate: float,
    frequency: Frequency,
) -> tuple[Panel, Truth]:
    """Ranked AR(1) characteristics, and returns = loadings × factors + scaled t(5) noise."""
    dates, width = len(factors), len(persistence)
    ranks = 2 * np.arange(1, stocks + 1, dtype=np.float32) / (stocks + 1) - 1
    z, stock = np.empty((dates, stocks, width), np.float32), np.empty((dates, stocks), np.int32)
    returns = noise_scale * rng.standard_t(5, (dates, stocks))
    raw, listed, keep = rng.normal(size=(width, stocks)), np.arange(stocks), persistence[:, None]
    for t in range(dates):
        raw = keep * raw + np.sqrt(1 - keep**2) * rng.normal(size=raw.shape)
        np.put_along_axis(z[t].T, raw.argsort(1), ranks, 1)
        exits = np.flatnonzero(rng.random(stocks) < exit_rate)
        stock[t], returns[t, exits] = listed, np.nan
        listed[exits] = listed.max() + 1 + np.arange(len(exits))
        raw[:, exits] = rng.normal(size=(width, len(exits)))
        returns[t] += loadings(z[t]) @ factors[t]
    panel = Panel(
        dates=calendar(dates, frequency),
        starts=np.arange(dates + 1) * stocks,
        symbols=np.array([f"S{i:05}" for i in range(stock.max() + 1)]),
        stock=stock.ravel(),
        z=z.reshape(-1, width),
        returns=returns.ravel(),
        suspect=np.zeros(dates * stocks, bool),
        names=tuple(f"z{p + 1}" for p in range(width)),
        periods_per_year=PERIODS_PER_YEAR[frequency],
    )
    return panel, Truth(loadings, panel.dates, factors)


def calendar(dates: int, frequency: Frequency) -> np.ndarray:
    """Weekdays, or month ends, from the start of 2000."""
    if frequency == "daily":
        return np.busday_offset(np.datetime64("2000-01-03"), np.arange(dates))
    months = np.datetime64("2000-02") + np.arange(dates).astype("timedelta64[M]")
    return months.astype("datetime64[D]") - np.timedelta64(1, "D")


def simulate_dense(
    stocks: int, months: int, characteristics: int, n_factors: int, seed: int = 0
) -> Simulation:
    """A monthly market in which every characteristic matters: alone, squared and with the next."""
    shape = 3, characteristics, n_factors
    weights = np.random.default_rng([seed, 1]).normal(0, np.sqrt(3 / characteristics), shape)
    return simulate_market(
        stocks,
        months,
        characteristics=characteristics,
        loadings=partial(dense_loadings, weights),
        volatilities=(0.04, *[0.03] * (n_factors - 1)),
        premia=(0.0,) * n_factors,
        noise=0.1,
        frequency="monthly",
        seed=seed,
    )


def dense_loadings(weights: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Slopes, bowls and products of neighbours, mixed by three P × K `weights`, and a market."""
    slopes, bowls, products = weights
    mixed = 0.6 * z @ slopes + (z**2 - 1 / 3) @ bowls + 0.7 * (z * np.roll(z, 1, 1)) @ products
    return mixed + np.eye(1, mixed.shape[1])
