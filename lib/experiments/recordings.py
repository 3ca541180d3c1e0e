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
from .montecarlo import SHOWN, monte_carlo, summarise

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
    """Table 6 of Gu, Kelly and Xiu, with the projected autoencoder and a design of our own."""
    at_three = (*NETWORKS, *(name + SHOWN for name in NETWORKS), "projected")
    plan: list[tuple[str, int, tuple[str, ...], int]]
    plan = [("other", 3, ("ipca", "ca1", "projected"), 20)]
    for design, k in product(DESIGNS, range(1, 7)):
        networks = at_three if k == 3 else ("ca1", "ca1" + SHOWN)
        plan += [(design, k, ("pca", "ipca"), 100 if k == 3 else 20), (design, k, networks, 20)]
    tables = []
    for design, k, models, repetitions in plan:
        loadings = DESIGNS.get(design, other_loadings)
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
