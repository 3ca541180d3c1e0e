"""Scores and inference against pandas, SciPy and statsmodels."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import spearmanr
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from lib import InputError
from lib.experiments.calibration import rejection_rates
from lib.inference import bootstrap_interval, bootstrap_means, hac_mean, holm
from lib.metrics import r2, rank_ic
from lib.portfolios import long_short
from lib.simulate import simulate_market
from lib.study.results import score_forecast, score_r2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def factors(rng):
    return pd.DataFrame(rng.normal(0.2, 1, (200, 2))).ewm(alpha=0.5).mean().to_numpy(copy=True)


@pytest.fixture
def panel():
    return simulate_market(30, 40, exit_rate=0).panel


def newey_west(series):
    options = {"maxlags": int(4 * (len(series) / 100) ** (2 / 9)), "use_correction": True}
    return sm.OLS(series, np.ones(len(series))).fit(cov_type="HAC", cov_kwds=options, use_t=True)


@pytest.mark.parametrize("n", [12, 123, 200])
def test_hac_is_statsmodels(factors, n):
    fit, ours = newey_west(factors[:n, 0]), hac_mean(factors[:n, 0])
    np.testing.assert_allclose([ours.low, ours.high, ours.p], [*fit.conf_int()[0], fit.pvalues[0]])


def test_the_detectable_mean_has_80_percent_power(factors):
    estimate = hac_mean(factors[:, 0])
    effect = estimate.detectable / estimate.standard_error / np.sqrt(200)
    assert TTestPower().power(effect, 200, 0.05) == pytest.approx(0.8, abs=0.002)


def test_the_bootstrap_has_the_variance_of_politis_and_romano(factors):
    series, lags = factors[:, 0] - factors[:, 0].mean(), np.arange(1, 200)
    circular = np.array([series @ np.roll(series, lag) / 200 for lag in lags])
    weights = (1 - lags / 200) * (1 - 200 ** (-1 / 3)) ** lags
    variance = (series.var() + 2 * weights @ circular) / 200
    assert bootstrap_means(series, draws=20_000).var() == pytest.approx(variance, rel=0.04)
    low, high = bootstrap_interval(series)
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(variance), rel=0.08)


def test_holm_is_statsmodels():
    p = [0.04, 0.001, 0.9, 0.03]
    np.testing.assert_allclose(holm(p), multipletests(p, method="holm")[1])


def test_rank_ic_is_scipys_with_ties(panel, rng):
    forecasts = rng.integers(5, size=1200).astype(float)
    expected = [spearmanr(forecasts[rows], panel.returns[rows])[0] for rows in panel.rows()]
    np.testing.assert_allclose(rank_ic(panel, forecasts), expected, atol=1e-12)


def test_a_thin_date_has_no_ic_unless_the_universe_is_that_small(panel, rng):
    returns = np.where(np.arange(1200) < 15, np.nan, panel.returns)
    ics = rank_ic(replace(panel, returns=returns), rng.normal(size=1200))
    assert np.isnan(ics[0]) and np.isfinite(ics[1:]).all()
    assert np.isfinite(rank_ic(simulate_market(8, 10).panel, rng.normal(size=80))).all()


def test_tied_forecasts_have_no_ic_and_no_position(panel):
    score = score_forecast(panel, np.full(1200, 0.001))
    assert score.ic is None and score.sharpe is None and not score.portfolio.turnover.any()
    with pytest.raises(InputError, match="tied"):
        hac_mean(score.ics)


def test_scores_count_a_crash_in_full_even_if_it_is_suspect(panel):
    first = np.arange(1200) == 0
    crashed = replace(panel, returns=np.where(first, -0.9, panel.returns))
    missed = (0.9 + panel.returns[0]) ** 2 / np.sum(crashed.returns**2)
    assert r2(crashed, panel.returns) == pytest.approx(1 - missed)
    marked = replace(crashed, suspect=first)
    assert r2(marked, panel.returns) == pytest.approx(1 - missed)
    assert r2(marked.without_suspects(), panel.returns) == 1


def test_the_portfolio_matches_a_wide_table_of_weights(rng):
    panel = simulate_market(30, 40, exit_rate=0.03).panel
    forecasts = rng.normal(size=1200)
    long = panel.to_frame().to_pandas().assign(forecast=forecasts)
    ranks = long.pivot(index="date", columns="symbol", values="forecast").rank(axis=1)
    returns = long.pivot(index="date", columns="symbol", values="ret").fillna(0)
    weights = (ranks > 24) / 6 - (ranks <= 6) / 6
    drifted = (weights * (1 + returns)).shift(fill_value=0)
    ours = long_short(panel, forecasts)
    np.testing.assert_allclose(ours.gross, (weights * returns).sum(axis=1))
    np.testing.assert_allclose(ours.turnover, (weights - drifted).abs().sum(axis=1))
    np.testing.assert_allclose(ours.gross - ours.net(0.002), 0.002 * ours.turnover)


@pytest.mark.parametrize(("frequency", "year"), [("daily", 252), ("monthly", 12)])
def test_sharpe_ratios_are_annualised_with_their_intervals(frequency, year, rng):
    panel = simulate_market(30, 100, exit_rate=0, frequency=frequency).panel
    score = score_forecast(panel, panel.returns + rng.normal(0, 0.3, 3000))
    for ours, returns in (
        (score.sharpe, score.portfolio.gross),
        (score.net_sharpe, score.portfolio.gross - 0.001 * score.portfolio.turnover),
    ):
        fit = newey_west(returns / returns.std(ddof=1) * np.sqrt(year))
        np.testing.assert_allclose(
            astuple(ours), [fit.params[0], *fit.conf_int()[0], fit.pvalues[0]]
        )


def test_the_r2_interval_has_the_width_of_the_delta_method(rng):
    panel = simulate_market(10, 4000, exit_rate=0, volatilities=(0.01, 0, 0)).panel
    fitted = 0.5 * panel.returns + rng.normal(0, 0.01, 40_000)
    errors, size = ((x**2).reshape(-1, 10).sum(1) for x in (panel.returns - fitted, panel.returns))
    ratio = errors.sum() / size.sum()
    reach = 1.96 * np.std(errors - ratio * size) / size.mean() / np.sqrt(4000)
    ours = score_r2(panel, fitted)
    assert ours.value == pytest.approx(1 - ratio)
    assert [ours.value - ours.low, ours.high - ours.value] == pytest.approx([reach] * 2, rel=0.2)


def test_the_r2_p_value_is_diebold_and_marianos(panel, rng):
    forecasts = 0.02 * panel.returns + rng.normal(0, 0.003, 1200)
    gains = (panel.returns**2 - (panel.returns - forecasts) ** 2).reshape(40, 30).sum(1)
    assert score_r2(panel, forecasts).p == pytest.approx(newey_west(gains).pvalues[0])


def test_the_ic_test_holds_its_size_on_500_null_markets(rng):
    rejections = []
    for seed in range(500):
        panel = simulate_market(20, 125, characteristics=3, seed=seed).panel
        rejections.append(hac_mean(rank_ic(panel, panel.z[:, 0].astype(float))).p < 0.05)
    assert 0.03 <= np.mean(rejections) <= 0.08


def test_the_ic_test_finds_a_planted_signal():
    assert rejection_rates(0.001, [1000], markets=5)["rejected"].item() == 1
