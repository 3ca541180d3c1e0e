"""Walk-forward forecasts of factors, and through the loadings of returns.

A forecaster maps T × K factors to T × K forecasts whose row t uses rows before t alone. Each runs
on running sums, so its time is linear in T, and each skips a date whose factors are NaN.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ._support.errors import InputError
from .datasets.prices import PERIODS_PER_YEAR
from .models.base import Model, combine
from .panels import Panel


def past_sum(values: np.ndarray) -> np.ndarray:
    """Row t is the sum of the rows before t."""
    return lagged(np.nancumsum(values, axis=0), 0)


def lagged(values: np.ndarray, first: float) -> np.ndarray:
    """Row t is row t − 1."""
    return np.concatenate([np.full_like(values[:1], first), values[:-1]])


def expanding_mean(factors: np.ndarray, periods_per_year: int = 252) -> np.ndarray:
    """The mean of all past factors."""
    return past_sum(factors) / np.maximum(past_sum(np.isfinite(factors)), 1)


def ar1(factors: np.ndarray, periods_per_year: int = 252) -> np.ndarray:
    """An AR(1) with intercept for each factor, refitted each date; the mean where it cannot be."""
    latest = lagged(factors, np.nan)
    paired = np.isfinite(latest + factors)
    x, y = np.where(paired, latest, 0), np.where(paired, factors, 0)
    n, sx, sy, sxx, sxy = map(past_sum, (paired, x, y, x * x, x * y))
    spread = n * sxx - sx**2
    usable = (n >= 3) & (spread > 1e-12 * n * sxx) & np.isfinite(latest)
    with np.errstate(invalid="ignore", divide="ignore"):
        fitted = sy / n + (n * sxy - sx * sy) / spread * (latest - sx / n)
    return np.where(usable, fitted, expanding_mean(factors))


def ewma(factors: np.ndarray, periods_per_year: int = 252) -> np.ndarray:
    """A mean whose weights halve every 60 trading days, which is about three months."""
    decay = 0.5 ** (PERIODS_PER_YEAR["daily"] / periods_per_year / 60)
    forecasts = np.zeros_like(factors)
    mean, weight = np.zeros(factors.shape[1]), 0.0
    for t, known in enumerate(np.isfinite(factors).all(1)):
        forecasts[t], weight = mean, decay * weight + known
        if known:
            mean = mean + (factors[t] - mean) / weight
    return forecasts


FORECASTERS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "mean": expanding_mean,
    "ar1": ar1,
    "ewma": ewma,
}


def forecast(model: Model, *panels: Panel) -> dict[str, np.ndarray]:
    """Each forecaster's forecast for every row of the last panel.

    The panels follow one another in time, as in `forecast(model, train, valid, test)`. The earlier
    ones only supply the factors' history.
    """
    check_order(panels)
    target = panels[-1]
    factors = np.concatenate([model.factors(panel) for panel in panels])
    loadings, first = model.loadings(target), len(factors) - len(target.dates)
    return {
        name: combine(target, loadings, forecaster(factors, target.periods_per_year)[first:])
        for name, forecaster in FORECASTERS.items()
    }


def check_order(panels: tuple[Panel, ...]) -> None:
    """Refuse a history that repeats dates, or holds later ones than those forecast."""
    if not panels:
        raise InputError("Give the panels in order, as in `forecast(model, train, valid, test)`.")
    for earlier, later in pairwise(panel.dates for panel in panels if len(panel.dates)):
        if later[0] <= earlier[-1]:
            raise InputError(
                f"A panel that starts on {later[0]} follows one that runs to {earlier[-1]}, so "
                "forecasts would use the future. Give the panels in order, with no date twice."
            )
