"""Verdicts and alt text follow from the intervals."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from lib.plots import results as charts
from lib.plots import to_png
from lib.portfolios import Portfolio
from lib.study import verdicts
from lib.study.results import p_column

SCORES = ("total_r2", "held_out_r2", "predictive_r2", "ic", "sharpe", "net_sharpe")


def table(**t_statistics):
    """A row a model, in which every score has a standard error of 0.01. None is a tied model."""
    rows = []
    for model, t in t_statistics.items():
        row = {"model": model, "forecaster": "ar1", "n_factors": 3, "mse_ratio": 1 - (t or 0) / 100}
        for score in SCORES if t is not None else SCORES[:3]:
            for end, reach in {"": 0, "_low": norm.ppf(0.025), "_high": norm.ppf(0.975)}.items():
                row[score + end] = ((t or 0) + reach) / 100
            row[p_column(score)] = 2 * norm.sf(abs(t or 0))
        rows.append(row | ({} if t is None else {"detectable_ic": 0.028}))
    return pl.DataFrame(rows)


@pytest.mark.parametrize("score", ["ic", "sharpe"])
def test_p_values_match_statsmodels(score):
    rows = table(pca=-2.5, ipca=0.3, ca1=2.1, ca2=3.0, market=None)
    expected = multipletests(rows["p"].drop_nulls(), method="holm")[1]
    assert verdicts.tested(rows, score)["holm_p"].to_list() == pytest.approx(expected)


def test_a_verdict_follows_the_p_value_and_not_the_interval():
    rows = table(ca1=4.0).with_columns(sharpe_p=0.2, predictive_r2_p=0.2)
    assert "Before costs, there is no evidence" in verdicts.trading_verdict(rows)
    assert "no evidence" in verdicts.error_verdict(rows)


def test_one_pass_among_many_tests_is_no_finding():
    assert "chance, with a mean IC above zero, by CA1" in verdicts.forecast_verdict(table(ca1=2.1))
    among = verdicts.forecast_verdict(table(pca=0.1, ipca=-0.4, ca1=2.1, market=None))
    assert among.startswith("There is no evidence")
    phrases = "3 tests", "1 of 3 would pass if tested alone", "about 0.028", "not counted: Market"
    for words in phrases:
        assert words in among


def test_power_is_reported_only_beside_a_null_result():
    found = verdicts.forecast_verdict(table(pca=4.0, ca1=5.0))
    assert "all 2 forecasts, led by CA1" in found and "unseen" not in found
    mixed = verdicts.forecast_verdict(table(pca=4.0, ipca=0.5, ca1=5.0))
    assert "2 of the 3 forecasts, led by CA1" in mixed and "unseen" in mixed


def test_a_significant_negative_score_is_not_called_skill():
    rows = table(pca=0.5, ca1=-4.0)
    ranking, error = verdicts.forecast_verdict(rows), verdicts.error_verdict(rows)
    assert ranking.startswith("There is no evidence")
    assert "backwards, with a mean IC below zero, by CA1 with AR(1), at −0.040" in ranking
    assert "no evidence" in error and "a forecast of zero beats CA1" in error
    assert "above zero for" not in verdicts.trading_verdict(rows)


def test_costs_can_reverse_the_trading_verdict():
    rows = table(ca1=4.0).with_columns(pl.col("^net_sharpe(_low|_high)?$") - 0.08)
    verdict = verdicts.trading_verdict(rows)
    assert "Before costs, the Sharpe ratio is above zero for CA1" in verdict
    assert "after costs is below zero for CA1" in verdict


def test_explanation_names_the_best_held_out_model():
    verdict = verdicts.explanation_verdict(table(market=20, ca1=25, pca=30))
    assert verdict.startswith("PCA explains 30.0%") and "market alone explains 20.0%" in verdict
    assert "explaining nothing" in verdicts.explanation_verdict(table(pca=1))


def test_alt_text_counts_the_intervals_that_clear_the_line():
    assert "every interval includes 0" in charts.forecast_chart(table(pca=1, ca1=-1))[1]
    alt = charts.forecast_chart(table(pca=3, ipca=4, ca1=-3, market=None))[1]
    assert "of 4 intervals, 1 wholly above 1 and 2 wholly below" in alt
    assert "of 3 intervals, 2 wholly above 0 and 1 wholly below" in alt


def test_a_name_in_a_figure_is_not_read_as_maths():
    name, dates = r"$\nonsense$", np.busday_offset("2020-01-01", np.arange(10))
    figure, alt = charts.portfolio_chart(dates, {name: Portfolio(np.full(10, 0.01), np.ones(10))})
    assert to_png(figure) and f"{name} at 10% and 9%" in alt
    figure, alt = charts.r2_chart(table(**{name: 1}))
    assert to_png(figure) and name in alt
