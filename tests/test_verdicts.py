"""Verdicts and alt text follow from the intervals."""

from types import SimpleNamespace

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
    assert verdicts.trading_verdict(rows).startswith("Even before costs, no profit")
    assert verdicts.error_verdict(rows).startswith("No forecast")


def test_one_pass_among_many_tests_is_no_finding():
    assert "AR(1) ranked stocks better than chance" in verdicts.forecast_verdict(table(ca1=2.1))
    among = verdicts.forecast_verdict(table(pca=0.1, ipca=-0.4, ca1=2.1, ca2=None))
    assert among.startswith("There is no evidence")
    phrases = "3 tries (1 would pass alone)", "an IC of 0.028", "no IC for CA2"
    for words in phrases:
        assert words in among


def test_power_is_reported_only_beside_a_null_result():
    found = verdicts.forecast_verdict(table(pca=4.0, ca1=5.0))
    assert "2 forecasts, all ranked" in found and "best was CA1" in found and "weaker" not in found
    mixed = verdicts.forecast_verdict(table(pca=4.0, ipca=0.5, ca1=5.0))
    assert "Of the 3 forecasts, 2 ranked" in mixed and "weaker" not in mixed
    assert "weaker" in verdicts.forecast_verdict(table(ipca=0.5))


def test_a_significant_negative_score_is_not_called_skill():
    rows = table(pca=0.5, ca1=-4.0)
    ranking, error = verdicts.forecast_verdict(rows), verdicts.error_verdict(rows)
    assert ranking.startswith("There is no evidence")
    assert "CA1 with AR(1) ranked backwards, at a mean IC of −0.040" in ranking
    assert error.startswith("No forecast") and "CA1 with AR(1) did worse than zero" in error
    assert "made money" not in verdicts.trading_verdict(rows)


def test_a_significant_positive_score_is_not_also_called_backwards():
    assert "backwards" not in verdicts.forecast_verdict(table(pca=0.5, ca1=4.0))


def test_costs_can_reverse_the_trading_verdict():
    rows = table(ca1=4.0).with_columns(pl.col("^net_sharpe(_low|_high)?$") - 0.08)
    verdict = verdicts.trading_verdict(rows)
    assert "CA1 with AR(1) made money before costs" in verdict
    assert "CA1 with AR(1) lost money after costs" in verdict


def test_a_null_result_of_trading_is_said_once():
    assert verdicts.trading_verdict(table(pca=0.5, ca1=1)).count(".") == 1


def test_the_next_step_follows_the_strongest_finding():
    assert "add dates" in verdicts.next_step(table(pca=0.5, ca1=-4, market=None))
    assert "break this result" in verdicts.next_step(table(ca1=4))
    assert "less trading" in verdicts.next_step(table(ca1=4).with_columns(net_sharpe_p=0.2))
    assert "suspect" in verdicts.next_step(study({"pca": 4}, {"pca": 1}))


def test_explanation_names_the_best_held_out_model():
    verdict = verdicts.explanation_verdict(table(market=20, ca1=25, pca=30))
    assert verdict.startswith("PCA does best, and explains 30.0%")
    assert "market alone explains 20.0%" in verdict and "not earned" not in verdict
    assert "not earned" in verdicts.explanation_verdict(table(market=20, pca=15))
    assert "not earned" not in verdicts.explanation_verdict(table(market=20))
    assert "explaining nothing" in verdicts.explanation_verdict(table(pca=1))


def test_explanation_compares_only_with_the_rivals_that_there_are():
    alone, pair = (verdicts.explanation_verdict(t) for t in (table(pca=9), table(pca=9, ipca=5)))
    assert "best" not in alone and "best" in pair and "market" not in pair
    assert verdicts.explanation_verdict(table(market=9, pca=5)).count("market alone") == 1


def test_only_a_positive_score_would_pass_if_tested_alone():
    verdict = verdicts.forecast_verdict(table(pca=2.1, ipca=-2.1, ca1=0.5, ca2=0.4))
    assert "4 tries (1 would pass alone)" in verdict
    assert verdicts.forecast_verdict(table(pca=0.5, ca1=-4)).count("CA1") == 1


def test_k_is_named_only_where_there_are_several():
    one = verdicts.forecast_verdict(table(pca=4))
    assert "K =" not in one
    grid = pl.concat([table(pca=4), table(pca=5).with_columns(pl.col("n_factors") + 1)])
    assert "PCA (K = 4)" in verdicts.forecast_verdict(grid)


def study(with_suspects, without):
    """As much of a `Study` as a verdict reads."""
    cleaned = SimpleNamespace(table=lambda: table(**without))
    return SimpleNamespace(
        table=lambda: table(**with_suspects), suspects=[1], without_suspects=cleaned
    )


@pytest.mark.parametrize(
    ("judge", "doubts"),
    [(verdicts.forecast_verdict, 1), (verdicts.error_verdict, 1), (verdicts.trading_verdict, 2)],
)
@pytest.mark.parametrize(
    ("one", "other", "turns"),
    [
        ((4, 0), (1, 0), True),
        ((-4, 0), (-1, 0), True),
        ((4, 0), (-4, 0), True),
        ((4, 1), (1, 4), True),
        ((4, 4), (4, 1), False),
        ((-4, -4), (-4, -1), False),
        ((1, 1), (-1, -1), False),
    ],
)
def test_a_verdict_is_withheld_if_no_finding_stands_both_ways(judge, doubts, one, other, turns):
    one, other = ({"pca": a, "ipca": b} for a, b in (one, other))
    for scores in study(one, other), study(other, one):
        assert judge(scores).count("claim neither") == doubts * turns


def test_a_withheld_verdict_shows_its_strongest_finding_both_ways():
    verdict = verdicts.forecast_verdict(study({"pca": 4, "ca1": 5}, {"pca": 0, "ca1": None}))
    assert "of CA1 with AR(1) is 0.050 (0.030 to 0.070) with the suspect" in verdict
    assert "undefined without them" in verdict


@pytest.mark.parametrize(
    ("ours", "cleaned", "turns"),
    [(20, 21, False), (20, 23, True), (23, 20, True), (2.5, 1.5, True), (0.5, 1.5, False)],
)
def test_explanation_is_withheld_if_suspects_move_its_figure_or_its_claim(ours, cleaned, turns):
    verdict = verdicts.explanation_verdict(study({"pca": ours}, {"pca": cleaned}))
    assert ("claim neither" in verdict) == turns
    assert ("suspect" in verdicts.next_step(study({"pca": ours}, {"pca": cleaned}))) == turns


def test_explanation_is_withheld_if_suspects_choose_the_best_model():
    scores = study({"pca": 20, "ipca": 19}, {"pca": 20, "ipca": 21})
    assert "claim neither" in verdicts.explanation_verdict(scores)


def test_alt_text_counts_the_intervals_that_clear_the_line():
    assert "every interval includes 0" in charts.forecast_chart(table(pca=1, ca1=-1))[1]
    alt = charts.forecast_chart(table(pca=3, ipca=4, ca1=-3, market=None))[1]
    assert "of 4 intervals, 1 wholly above 1 and 2 wholly below" in alt
    assert "of 3 intervals, 2 wholly above 0 and 1 wholly below" in alt


def test_a_name_in_a_figure_is_not_read_as_maths():
    name, dates = r"$\nonsense$", np.busday_offset("2020-01-01", np.arange(10))
    figure, alt = charts.portfolio_chart(dates, {name: Portfolio(np.full(10, 0.01), np.ones(10))})
    assert to_png(figure) and f"{name} at 10%. After costs" in alt and "at 9%." in alt
    figure, alt = charts.r2_chart(table(**{name: 1}))
    assert to_png(figure) and name in alt
