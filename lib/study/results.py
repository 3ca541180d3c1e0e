"""A model's predictions on test dates, and everything that the course measures about them."""

from dataclasses import astuple, dataclass

import numpy as np
import polars as pl

from ..inference import FEWEST_DATES, Estimate, bootstrap_interval, hac_mean
from ..metrics import r2, r2_interval, rank_ic
from ..models.base import Model
from ..panels import Panel
from ..portfolios import Portfolio, long_short, sharpe_interval, sharpe_ratio
from .settings import Settings
from .splits import Split


@dataclass(frozen=True)
class Interval:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ForecastScore:
    """How one forecaster did. If it never ranks the stocks, `ic` and the rest are None."""

    predictive_r2: Interval
    ics: np.ndarray  # one a date
    portfolio: Portfolio
    ic: Estimate | None = None
    ic_bootstrap: tuple[float, float] | None = None
    sharpe: Interval | None = None
    net_sharpe: Interval | None = None

    @property
    def mse_ratio(self) -> float:
        """The mean squared error over that of always forecasting zero."""
        return 1 - self.predictive_r2.value

    def row(self) -> dict[str, float | None]:
        """The scores as one flat record."""
        ic = self.ic
        return (
            {"mse_ratio": self.mse_ratio}
            | columns("predictive_r2", self.predictive_r2)
            | columns("ic", Interval(ic.mean, ic.low, ic.high) if ic else None)
            | {"p": ic.p if ic else None, "detectable_ic": ic.detectable if ic else None}
            | columns("sharpe", self.sharpe)
            | columns("net_sharpe", self.net_sharpe)
            | {"turnover": float(self.portfolio.turnover.mean())}
        )


def columns(name: str, interval: Interval | None) -> dict[str, float | None]:
    """An interval as the three fields `name`, `name_low` and `name_high`."""
    values = astuple(interval) if interval else (None,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def score_r2(test: Panel, predicted: np.ndarray) -> Interval:
    """R² with its bootstrap interval."""
    return Interval(r2(test, predicted), *r2_interval(test, predicted))


def score_forecast(test: Panel, forecasts: np.ndarray) -> ForecastScore:
    """Score one forecast a row by squared error, by rank and as a long-short portfolio."""
    ics, portfolio = rank_ic(test, forecasts), long_short(test, forecasts)
    if np.isfinite(ics).sum() < FEWEST_DATES or not portfolio.gross.any():
        return ForecastScore(score_r2(test, forecasts), ics, portfolio)
    year = test.periods_per_year
    gross, net = (
        Interval(sharpe_ratio(returns, year), *sharpe_interval(returns, year))
        for returns in (portfolio.gross, portfolio.net())
    )
    return ForecastScore(
        score_r2(test, forecasts),
        ics,
        portfolio,
        hac_mean(ics),
        bootstrap_interval(ics),
        gross,
        net,
    )


@dataclass(frozen=True)
class Predictions:
    """One fit of one model, and what it says of each test row."""

    model: Model
    train_seconds: float
    fitted: np.ndarray
    held_out: np.ndarray
    forecasts: dict[str, np.ndarray]


@dataclass(frozen=True)
class Result:
    """One model over the whole test window; `predictions.model` is its latest fit."""

    predictions: Predictions
    total_r2: Interval
    held_out_r2: Interval
    forecasters: dict[str, ForecastScore]


@dataclass(frozen=True)
class Study:
    """The settings with their defaults filled in, the splits that they gave, and the results."""

    settings: Settings
    splits: list[Split]
    test: Panel
    results: dict[str, Result]

    def table(self) -> pl.DataFrame:
        """A row for each model and forecaster; intervals are in `_low` and `_high` columns."""
        return pl.DataFrame(
            [
                {"model": name, "forecaster": kind, "n_factors": self.settings.n_factors}
                | columns("total_r2", result.total_r2)
                | columns("held_out_r2", result.held_out_r2)
                | forecaster.row()
                for name, result in self.results.items()
                for kind, forecaster in result.forecasters.items()
            ]
        ).cast({pl.Null: pl.Float64})

    def forecasts(self) -> pl.DataFrame:
        """Every forecast: `date`, `symbol`, `model`, `forecaster`, `forecast`."""
        made = {name: result.predictions.forecasts for name, result in self.results.items()}
        return forecast_table(self.test, made)


def forecast_table(panel: Panel, forecasts: dict[str, dict[str, np.ndarray]]) -> pl.DataFrame:
    """Forecasts of a panel's rows, by model and then forecaster, as one long table."""
    keys = panel.keys()
    return pl.concat(
        keys.with_columns(model=pl.lit(name), forecaster=pl.lit(kind), forecast=values)
        for name, by_kind in forecasts.items()
        for kind, values in by_kind.items()
    )
