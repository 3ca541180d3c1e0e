"""The Monte Carlo experiment of Gu, Kelly and Xiu (2021, section 4), for any of our models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from .._support.errors import InputError
from ..forecasts import forecast
from ..metrics import held_out_r2, r2, total_r2
from ..models.base import Model
from ..models.catalogue import make_model
from ..models.ipca import IPCA
from ..panels import Panel
from ..simulate import DESIGNS, LoadingFunction, Simulation, simulate_paper
from ..study.parallel import run_all

SCORES = ("total_r2", "held_out_r2", "predictive_r2")
# Endings of a model's name, which may be joined in this order, as in ca1_fed_tuned_selected.
SHOWN = "_fed"  # the factor network reads the simulated series, and is trained as in the paper
TUNED = "_tuned"  # after _fed: trained by the library's own rounds instead
SELECTED = "_selected"  # given only the characteristics that the projected autoencoder keeps
UNTUNED = ("pca", "ipca")  # nothing to validate, so the paper fits these to two thirds


def monte_carlo(
    design: str | LoadingFunction,
    models: Sequence[str],
    n_factors: int = 3,
    repetitions: int = 100,
    seed: int = 0,
    *,
    jobs: int = 1,
    cluster: str | None = None,
    progress: bool = False,
    resume: bool = False,
) -> pl.DataFrame:
    """Test-third scores, a row for each repetition and model, with `truth` among the models.

    `design` is `linear`, `nonlinear` or a loading function of your own. Each pair of `seed` and
    repetition is a market of its own.
    """
    if repetitions < 1 or seed < 0 or (isinstance(design, str) and design not in DESIGNS):
        raise InputError(
            f"Choose a design from {', '.join(DESIGNS)}, at least one repetition, and a seed of 0 "
            "or more."
        )
    loadings = DESIGNS[design] if isinstance(design, str) else design
    names = tuple(dict.fromkeys(["truth", *models]))
    work = [(loadings, names, n_factors, seed, repetition) for repetition in range(repetitions)]
    runs = run_all(
        one_market,
        work,
        label="markets",
        jobs=jobs,
        cluster=cluster,
        progress=progress,
        resume=resume,
    )
    return pl.concat(runs)


def one_market(
    loadings: LoadingFunction, names: Sequence[str], n_factors: int, seed: int, repetition: int
) -> pl.DataFrame:
    """Draw one market, and score each model on its last third."""
    own_seed = int(np.random.SeedSequence([seed, repetition]).generate_state(1)[0])
    market = simulate_paper(loadings, own_seed)
    models = {n: model_for(n.removesuffix(SELECTED), market, n_factors, own_seed) for n in names}
    judge = models.get("projected") or make_model("projected", n_factors=n_factors, seed=own_seed)
    rows = []
    for name, model in models.items():
        panel = selected(market.panel, judge) if name.endswith(SELECTED) else market.panel
        train, valid, past, test = panel[:60], panel[60:120], panel[:120], panel[120:]
        model.fit(past if name.removesuffix(SELECTED) in UNTUNED else train, valid)
        predictive = r2(test, forecast(model, past, test)["mean"])
        rows.append((repetition, name, total_r2(model, test), held_out_r2(model, test), predictive))
    return pl.DataFrame(rows, schema=["repetition", "model", *SCORES], orient="row")


def selected(panel: Panel, projected: Any) -> Panel:
    """The panel with just the characteristics that a projected autoencoder keeps of it."""
    if not projected.learned:
        projected.fit(panel[:60], panel[60:120])
    return panel.only(projected.kept)


def model_for(name: str, market: Simulation, n_factors: int, seed: int) -> Model:
    """The named model as the experiment uses it: IPCA has no constant there."""
    if name == "truth":
        return market.truth
    if name == "ipca":
        return IPCA(n_factors, constant=False)
    if name == "projected_all":
        return make_model("projected", n_factors=n_factors, seed=seed, select=False)
    if name.endswith((SHOWN, SHOWN + TUNED)):
        from .shown_drivers import show_drivers

        network = model_for(name.rpartition(SHOWN)[0], market, n_factors, seed)
        return show_drivers(network, market, as_in_paper=name.endswith(SHOWN))
    return make_model(name, n_factors=n_factors, seed=seed)


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    """Each model's mean scores, with standard errors in columns that end in `_se`.

    `gap` is total R² less the truth's on the same market, which takes out the luck of the draw.
    """
    truth = pl.col("total_r2").filter(pl.col("model") == "truth").first().over("repetition")
    scores = pl.col(*SCORES, "gap")
    errors = (scores.std() / pl.len().sqrt()).name.suffix("_se")
    by_model = runs.with_columns(gap=pl.col("total_r2") - truth).group_by(
        "model", maintain_order=True
    )
    return by_model.agg(scores.mean(), errors, repetitions=pl.len())
