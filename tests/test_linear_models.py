"""PCA, RP-PCA, IPCA and the AR(1) on awkward data, against other packages and plain regressions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA as ScikitPCA
from sklearn.linear_model import LinearRegression

from lib import IPCA, PCA, InputError, simulate_market
from lib.forecasts import ar1
from lib.models.pca import return_matrix
from lib.models.rppca import RPPCA, risk_premium_directions


@pytest.fixture(scope="module")
def panel():
    """Stocks come and go, a few returns are missing, and so are all of the fourth date's."""
    whole = simulate_market(20, 60, exit_rate=0.01).panel
    holes = (np.random.default_rng(0).random(1200) < 0.05) | (whole.day == 3)
    return replace(whole, returns=np.where(holes, np.nan, whole.returns))


def test_pca_fills_a_hole_with_its_dates_mean_and_keeps_the_last_dates_stocks(panel):
    wide = panel.to_frame().to_pandas().pivot(index="date", columns="symbol", values="ret")
    learned = PCA(8).fit(panel).learned
    assert set(learned["symbols"]) == set(panel[-1:].keys()["symbol"])
    filled = wide.T.fillna(wide.mean(axis=1)).T.dropna()[learned["symbols"]]
    theirs = ScikitPCA(8).fit(filled).components_.T
    np.testing.assert_allclose(learned["loadings"], theirs * np.sign(theirs.sum(0)), atol=1e-8)


def test_a_stock_that_pca_never_saw_gets_the_average_loadings(panel):
    model, later = PCA(2).fit(panel[:30]), panel[-1:]
    new = ~np.isin(later.symbols[later.stock], model.learned["symbols"])
    average = model.loadings(panel[29:30]).mean(0)
    assert new.any()
    np.testing.assert_allclose(model.loadings(later)[new], np.tile(average, (new.sum(), 1)))


def test_factors_are_a_regression_in_which_a_hole_is_a_fifth_of_a_zero(panel):
    model = PCA(2).fit(panel)
    loadings, factors = model.loadings(panel), model.factors(panel)
    assert np.isnan(factors[3]).all()
    for t, rows in list(enumerate(panel.rows()))[4:12]:
        returns = panel.returns[rows]
        weights = np.where(np.isnan(returns), 0.2, 1)
        fit = LinearRegression(fit_intercept=False).fit(
            loadings[rows], np.nan_to_num(returns), weights
        )
        np.testing.assert_allclose(factors[t], fit.coef_)


@pytest.mark.parametrize(("model", "most"), [(PCA, 19), (IPCA, 6)])
def test_a_model_takes_as_many_factors_as_the_data_can_identify(panel, model, most):
    assert model(most).fit(panel).factors(panel).shape == (60, most)
    with pytest.raises(InputError, match=f"between 1 and {most}"):
        model(most + 1).fit(panel)


@pytest.mark.parametrize("gamma", [-1.01, np.inf, np.nan])
def test_rppca_refuses_a_gamma_that_means_nothing(gamma):
    with pytest.raises(InputError, match="at least -1"):
        risk_premium_directions(np.eye(5), 1, gamma)


@pytest.mark.parametrize("seed", range(5))
def test_rppca_chooses_by_sharpe_ratio_and_not_by_mean(seed):
    panel = simulate_market(20, 80, exit_rate=0, premia=(0.001, 0.002, 0.002), seed=seed).panel
    train, valid = np.split(panel.returns.reshape(80, 20), 2)
    sharpe = {}
    for gamma in -1, 0, 10, 20:
        moments = train.T @ train / 40 + gamma * np.outer(train.mean(0), train.mean(0))
        directions = np.linalg.eigh(moments).eigenvectors[:, -2:]
        factors = train @ directions
        earned = valid @ directions @ np.linalg.solve(np.cov(factors.T), factors.mean(0))
        sharpe[gamma] = earned.mean() / earned.std()
    assert RPPCA(2).fit(panel[:40], panel[40:]).learned["gamma"] == max(sharpe, key=sharpe.get)


@pytest.mark.parametrize("constant", [True, False])
def test_ipca_stops_where_neither_regression_can_improve_it(panel, constant):
    model, known = IPCA(2, constant=constant).fit(panel), np.isfinite(panel.returns)
    z = np.column_stack([panel.z, np.ones(1200)])[:, : 5 + constant]
    loadings, factors = model.loadings(panel), model.factors(panel)
    np.testing.assert_allclose(loadings, z @ model.gamma, atol=1e-6)
    last = known & (panel.day == 59)
    expected = np.linalg.lstsq(loadings[last], panel.returns[last])[0]
    np.testing.assert_allclose(factors[-1], expected, atol=1e-7)
    products = (z[:, :, None] * factors[panel.day, None]).reshape(1200, -1)
    gamma = np.linalg.lstsq(products[known], panel.returns[known])[0].reshape(-1, 2)
    assert subspace_angles(gamma, model.gamma).max() < 1e-5


def test_a_date_with_one_return_fills_its_holes_with_it():
    whole = simulate_market(5, 3, exit_rate=0).panel
    returns = np.where(np.arange(15) < 4, np.nan, whole.returns)
    assert return_matrix(replace(whole, returns=returns))[1][0].tolist() == [returns[4]] * 5


def test_ar1_starts_with_three_pairs_and_is_the_same_in_any_units():
    factors = np.random.default_rng(0).normal(size=(50, 1))
    slope, intercept = np.polyfit(factors[:3, 0], factors[1:4, 0], 1)
    assert ar1(factors)[3:5, 0] == pytest.approx(
        [factors[:3].mean(), intercept + slope * factors[3, 0]]
    )
    for scale in 1e-8, 1e8:
        np.testing.assert_allclose(ar1(scale * factors), scale * ar1(factors))
