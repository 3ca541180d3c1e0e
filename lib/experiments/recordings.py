"""The experiments too long to run on a page. `latentbook record` saves them in `figures/`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from ..characteristics import STATISTICAL, TEXTBOOK
from ..datasets.prices import Prices
from ..metrics import importance
from ..models.base import Model
from ..models.catalogue import MODELS, make_model
from ..models.ipca import IPCA
from ..panels import Panel
from ..simulate import DESIGNS
from ..study import Settings, run_study
from ..universe import make_panel, within
from .calibration import rejection_rates
from .error_sums import error_sums
from .montecarlo import SELECTED, SHOWN, TUNED, monte_carlo, summarise
from .portraits import factor_portrait, loading_curves, stock_map
from .rejections import size_and_power
from .replication import paper
from .risk import risk

Tables = dict[str, pl.DataFrame]
Data = Callable[[], Prices]  # called only by the experiments that need prices
Entrants = dict[str, str | Model]
NETWORKS = ("ca0", "ca1", "ca2", "ca3")


def textbook(data: Data, jobs: int) -> Tables:
    """The textbook's setting: five characteristics, K = 5, and 180 test days to March 2018."""
    panel = make_panel(data(), TEXTBOOK, start="2005-01-01", end="2018-03-27")
    models = ("market", "pca", "ipca", *NETWORKS)
    study = run_study(panel, Settings(models, n_factors=5, valid_days=185, test_days=180))
    lost = importance(study.results["ca1"].predictions.model, study.test)
    return {
        "textbook": study.table(),
        "textbook_errors": error_sums(study),
        "importance": pl.DataFrame({"characteristic": lost.keys(), "lost_r2": lost.values()}),
    }


def league(data: Data, jobs: int) -> Tables:
    """Every model at K = 1 to 6, on the default characteristics."""
    rivals = tuple(name for name in MODELS if name != "market")
    plan = {k: ("market",) * (k == 1) + rivals for k in range(1, 7)}
    table, errors, forecast_errors = ten_years(make_panel(data()), plan, jobs)
    return {"league": table, "league_errors": errors, "league_forecast_errors": forecast_errors}


def richer(data: Data, jobs: int) -> Tables:
    """The league's stocks and dates with every characteristic. Static PCA gets as many factors.

    The projected autoencoder has the settings that did best on dates before April 2011. `straight`
    is the same without its hidden layer, to tell the worth of bending from that of its training.
    """
    projected = partial(make_model, "projected", select=False, batch_stocks=500, learning_rate=0.02)
    plan: dict[int, Entrants] = {
        3: {"ipca": "ipca"},
        6: {"ipca": "ipca", "ca1": "ca1", "projected": projected(n_factors=6)},
        12: {"pca": "pca", "ipca": "ipca"},
        16: {
            "pca": "pca",
            "ipca": "ipca",
            "projected": projected(n_factors=16),
            "straight": projected(n_factors=16, hidden=()),
        },
    }
    table, errors, _ = ten_years(make_panel(data(), "all"), plan, jobs)
    return {"richer": table, "richer_errors": errors}


def rolling(data: Data, jobs: int) -> Tables:
    """The strongest rival to `richer`: its statistical loadings alone, a PCA renewed each month."""
    panel = make_panel(data(), "all")
    panel = panel.only([name in STATISTICAL for name in panel.names])
    table, errors, _ = ten_years(panel, dict.fromkeys((3, 6, 12), ("ipca",)), jobs)
    return {"rolling": table, "rolling_errors": errors}


def ten_years(
    panel: Panel, plan: Mapping[int, Sequence[str] | Entrants], jobs: int
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Test each K's models on the last ten years, refitted yearly after two years of validation.

    The scores come with each month's errors on held-out stocks, and those of the mean forecaster.
    """
    tables, errors, forecast_errors = [], [], []
    for k, models in plan.items():  # one K at a time, to spare memory
        settings = Settings(models, k, valid_days=730, test_days=3652, refit=True)
        study = run_study(panel, settings, jobs=jobs, progress=True, resume=True)
        first, last = study.test.dates[[0, -1]].astype(str)
        tables.append(study.table().with_columns(first=pl.lit(first), last=pl.lit(last)))
        names = {name: f"{name}_k{k}" for name in models}
        errors.append(error_sums(study, every="1mo").rename(names))
        forecast_errors.append(error_sums(study, "mean", every="1mo").rename(names))

    def side_by_side(sums: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.DataFrame({column.name: column for table in sums for column in table})

    return pl.concat(tables), side_by_side(errors), side_by_side(forecast_errors)


def portraits(data: Data, jobs: int) -> Tables:
    """What IPCA had learnt by the end of 2007, and the curves that CA1 learns from all the data."""
    panel = make_panel(data())
    before_the_crises = panel.between(until="2007-12-31")
    gamma, weights, history = factor_portrait(IPCA(3).fit(before_the_crises), panel, "2020-11-09")
    train, valid = panel.between(until="2018-12-31"), panel.between("2018-12-31")
    network = make_model("ca1", n_factors=6).fit(train, valid)
    return {
        "portrait_gamma": gamma,
        "portrait_weights": weights,
        "portrait_history": history.filter(pl.col("date").dt.year().is_in([2008, 2009, 2020])),
        "portrait_map": stock_map(within(data(), None, "2007-12-31")),
        "portrait_curves": loading_curves(network, valid),
    }


def other_loadings(z: np.ndarray) -> np.ndarray:
    """A design of our own: six active characteristics, and other functions."""
    wave = 0.6 * np.sin(3 * z[:, 3]) + 0.4 * z[:, 10]
    kink = 0.8 * np.abs(z[:, 20]) + 0.5 * z[:, 7]
    return np.column_stack([wave, kink, z[:, 30] * np.tanh(3 * z[:, 41])])


def montecarlo(data: Data, jobs: int) -> Tables:
    """Table 6 of Gu, Kelly and Xiu, the projected autoencoder's ablation, and a design of ours."""
    ca0, ca1, ca2, ca3 = (name + SHOWN for name in NETWORKS)
    rivals = ("ipca", "ca1", ca1 + TUNED)
    ablation = ("projected", "projected_all", *rivals, *(name + SELECTED for name in rivals))
    # The design, K, the models and the number of markets: fewer for the slow networks.
    plan: list[tuple[str, int, tuple[str, ...], int]]
    plan = [("other", 3, ("ipca",), 20), ("other", 3, ("ca1", "projected"), 10)]
    for design, k in product(DESIGNS, range(1, 7)):
        plan += [(design, k, ("pca", "ipca"), 100 if k == 3 else 20)]
    for design in DESIGNS:
        plan += [(design, 3, (ca1, ca2), 100), (design, 3, (ca0, ca3), 20)]
        plan += [(design, 3, (*NETWORKS, "projected"), 10)]
    plan += [("nonlinear", k, ("ca1",), 5) for k in (1, 2, 4, 5, 6)]
    plan += [("ablation", 3, ablation, 10)]
    designs = DESIGNS | {"other": other_loadings, "ablation": DESIGNS["nonlinear"]}
    tables = []
    for design, k, models, repetitions in plan:
        loadings = designs[design]
        runs = monte_carlo(loadings, models, k, repetitions, jobs=jobs, progress=True, resume=True)
        tables.append(summarise(runs).with_columns(design=pl.lit(design), n_factors=k))
    table = pl.concat(tables)
    return {
        "montecarlo": table.unique(
            ["design", "n_factors", "model"], keep="first", maintain_order=True
        )
    }


def calibration(data: Data, jobs: int) -> Tables:
    """The IC test's size on 1,000 null markets, and its power on 200 markets at each premium."""
    days = (63, 125, 250, 500, 1000, 2000)
    plan = {0: 1000, 0.0003: 200, 0.0005: 200, 0.001: 200}
    rates = [
        rejection_rates(p, days, n, jobs=jobs, progress=True, resume=True) for p, n in plan.items()
    ]
    return {"calibration": pl.concat(rates)}


def rejections(data: Data, jobs: int) -> Tables:
    """The size and power of the tests of models."""
    return {"rejections": size_and_power(jobs=jobs, progress=True, resume=True)}


EXPERIMENTS: dict[str, Callable[[Data, int], Tables]] = {
    function.__name__: function
    for function in (
        textbook,
        league,
        richer,
        rolling,
        portraits,
        montecarlo,
        calibration,
        rejections,
        paper,
        risk,
    )
}
