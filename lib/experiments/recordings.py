"""The experiments too long to run on a page. `latentbook record` saves them in `figures/`."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from ..characteristics import TEXTBOOK
from ..datasets.prices import Prices
from ..metrics import importance
from ..models.catalogue import MODELS
from ..simulate import DESIGNS
from ..study import Settings, run_study
from ..universe import make_panel
from .calibration import rejection_rates
from .montecarlo import SELECTED, SHOWN, TUNED, monte_carlo, summarise

Tables = dict[str, pl.DataFrame]
Data = Callable[[], Prices]  # called only by the experiments that need prices
NETWORKS = ("ca0", "ca1", "ca2", "ca3")


def textbook(data: Data, jobs: int) -> Tables:
    """The textbook's setting: five characteristics, K = 5, and 180 test days to March 2018."""
    panel = make_panel(data(), TEXTBOOK, start="2005-01-01", end="2018-03-27")
    models = ("market", "pca", "ipca", *NETWORKS)
    study = run_study(panel, Settings(models, n_factors=5, valid_days=185, test_days=180))
    lost = importance(study.results["ca1"].predictions.model, study.test)
    return {
        "textbook": study.table(),
        "importance": pl.DataFrame({"characteristic": lost.keys(), "lost_r2": lost.values()}),
    }


def league(data: Data, jobs: int) -> Tables:
    """Every model at K = 1 to 6, refitted yearly over ten test years after two of validation."""
    panel = make_panel(data())
    settings = Settings(tuple(MODELS), valid_days=730, test_days=3652, refit=True)
    tables = []
    for k in range(1, 7):
        study = run_study(
            panel, replace(settings, n_factors=k), jobs=jobs, progress=True, resume=True
        )
        first, last = study.test.dates[[0, -1]].astype(str)
        tables.append(study.table().with_columns(first=pl.lit(first), last=pl.lit(last)))
    return {
        "league": pl.concat(tables).filter(
            (pl.col("model") != "market") | (pl.col("n_factors") == 1)
        )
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
        plan += [(design, 3, (ca1, ca2), 100), (design, 3, (*NETWORKS, ca0, ca3, "projected"), 10)]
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


EXPERIMENTS: dict[str, Callable[[Data, int], Tables]] = {
    function.__name__: function for function in (textbook, league, montecarlo, calibration)
}
