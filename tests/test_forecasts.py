"""The forecasters, against pandas and statsmodels, and on awkward histories."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.tsa.stattools import ccovf

from lib.forecasts import FORECASTERS, ar1, ewma, expanding_mean, var

every = pytest.mark.parametrize("name", FORECASTERS)
seeds = pytest.mark.parametrize("seed", range(10))


@pytest.fixture
def factors():
    return history(np.random.default_rng(0), 200, 2)


def history(rng, dates, k, holes=0.0):
    """Persistent, fat-tailed factors that lead one another, with a share of dates missing."""
    slopes = 0.5 * np.linalg.qr(rng.normal(size=(k, k))).Q
    factors = 0.2 + rng.standard_t(5, (dates, k))
    for t in range(1, dates):
        factors[t] += slopes @ factors[t - 1]
    factors[rng.random(dates) < holes] = np.nan
    return factors


def test_running_means_are_pandas_even_across_a_hole(factors):
    factors[50] = np.nan
    past = pd.DataFrame(factors).shift()
    np.testing.assert_allclose(expanding_mean(factors)[1:], past.expanding().mean()[1:])
    np.testing.assert_allclose(ewma(factors)[1:], past.ewm(halflife=60).mean()[1:])
    np.testing.assert_allclose(ewma(factors, 12)[1:], past.ewm(halflife=60 / 21).mean()[1:])


@pytest.mark.parametrize("t", [10, 199])
def test_ar1_is_a_refitted_autoregression(factors, t):
    expected = sm.tsa.AutoReg(factors[:t, 1], lags=1).fit().forecast(1)[0]
    assert ar1(factors)[t, 1] == pytest.approx(expected)


@pytest.mark.parametrize("t", [10, 64, 65, 199])
def test_var_is_refitted_yule_walker_shrunk_towards_the_mean(factors, t):
    past, mean = factors[:t], factors[:t].mean(0)
    moments = np.array([[ccovf(a, b, adjusted=False)[:2] for b in past.T] for a in past.T])
    step = moments[..., 1] @ np.linalg.solve(moments[..., 0], past[-1] - mean)
    assert var(factors)[t] == pytest.approx(mean + t / (t + 200) * step)


def test_var_nears_least_squares_on_a_long_history():
    factors = history(np.random.default_rng(0), 20_000, 3)
    expected = sm.tsa.VAR(factors[:-1]).fit(1).forecast(factors[-2:-1], 1)[0]
    missed = np.linalg.norm(var(factors)[-1] - expected)
    assert missed < 0.02 * np.linalg.norm(expanding_mean(factors)[-1] - expected)


@seeds
@every
def test_only_ar1_depends_on_how_the_factors_are_mixed(name, seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 9)
    factors = history(rng, rng.integers(10, 300), k, holes=0.05)
    mix = rng.normal(size=(k, k)) * 10 ** rng.uniform(-6, 6, k)
    mixed = FORECASTERS[name](factors @ mix, 252) @ np.linalg.inv(mix)
    assert np.allclose(mixed, FORECASTERS[name](factors, 252), atol=1e-4) == (name != "ar1")


@seeds
@every
def test_a_forecast_is_finite_and_blind_to_its_own_date_and_later_ones(name, seed):
    rng = np.random.default_rng(seed)
    factors, t = history(rng, 150, 4, holes=0.2), rng.integers(150)
    changed = np.vstack([factors[:t], 1e6 * rng.normal(size=(3, 4))])
    before, after = (FORECASTERS[name](f, 252) for f in (factors, changed))
    assert np.isfinite(before).all()
    np.testing.assert_array_equal(before[: t + 1], after[: t + 1])


@every
@pytest.mark.parametrize("value", [0.0, 0.3])
def test_a_constant_factor_is_its_own_forecast(name, value):
    np.testing.assert_allclose(FORECASTERS[name](np.full((20, 1), value), 252)[1:], value)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_var_is_unmoved_by_an_ensembles_copies_of_its_factors(precision):
    rng = np.random.default_rng(0)
    factors, copies = history(rng, 300, 6), rng.normal(size=(6, 30))
    forecasts = var((factors @ copies).astype(precision))
    np.testing.assert_allclose(forecasts, var(factors) @ copies, atol=1e-3)


def test_var_falls_back_on_the_mean_after_a_hole(factors):
    factors[50] = np.nan
    assert var(factors)[51] == pytest.approx(expanding_mean(factors)[51])


@pytest.mark.parametrize("dates", [12, 60, 600])
def test_var_costs_little_on_noise_however_short_and_collinear(dates):
    rng = np.random.default_rng(0)
    members = np.tile(rng.normal(size=(dates, 6)), 5) + 0.01 * rng.normal(size=(dates, 30))
    assert np.mean((var(members) - expanding_mean(members)) ** 2) < 0.0025
