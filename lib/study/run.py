"""Fit each model to each split, and score what it says of the test dates."""

import time
from copy import deepcopy

import numpy as np

from ..forecasts import FORECASTERS, forecast_rows
from ..metrics import reconstruct_held_out
from ..models.base import Model, combine
from ..panels import Panel
from .parallel import run_all
from .results import (
    Predictions,
    Study,
    score,
)
from .settings import Settings
from .splits import Split, splits_of, with_windows


def run_study(
    panel: Panel,
    settings: Settings | None = None,
    *,
    jobs: int = 1,
    cluster: str | None = None,
    progress: bool = False,
    resume: bool = False,
) -> Study:
    """Fit and score each model. Refits go through `run_all`, which explains the keywords."""
    settings = with_windows(panel, settings or Settings())
    models, splits = settings.named_models(), splits_of(panel, settings)
    whole = panel[:]  # one shared copy, without cached arrays, travels to the workers
    work = [(models, whole, [len(part.dates) for part in split]) for split in splits]
    fits = run_all(
        predict_all,
        work,
        label="refits",
        jobs=jobs,
        cluster=cluster,
        progress=progress,
        resume=resume,
    )
    test = panel.between(splits[0].valid.dates[-1])
    results = {name: score(test, join([fit[name] for fit in fits])) for name in models}
    return Study(settings, splits, test, results)


def predict_all(models: dict[str, Model], panel: Panel, sizes: list[int]) -> dict[str, Predictions]:
    """Fit fresh copies of `models` to the split of `panel` whose parts have `sizes` dates."""
    a, b, c = np.cumsum(sizes)
    split = Split(panel[:a], panel[a:b], panel[b:c])
    return {name: predict(deepcopy(model), split) for name, model in models.items()}


def predict(model: Model, split: Split) -> Predictions:
    """Fit `model` without the test dates, then apply it to them."""
    started = time.perf_counter()
    model.fit(split.train, split.valid)
    seconds, test = time.perf_counter() - started, split.test
    loadings, factors = model.loadings(test), [model.factors(part) for part in split]
    return Predictions(
        model=model,
        train_seconds=seconds,
        fitted=combine(test, loadings, factors[-1]),
        held_out=reconstruct_held_out(model, test, loadings),
        forecasts=forecast_rows(test, loadings, np.concatenate(factors)),
    )


def join(fits: list[Predictions]) -> Predictions:
    """Put consecutive test years end to end."""
    return Predictions(
        model=fits[-1].model,
        train_seconds=sum(fit.train_seconds for fit in fits),
        fitted=np.concatenate([fit.fitted for fit in fits]),
        held_out=np.concatenate([fit.held_out for fit in fits]),
        forecasts={k: np.concatenate([fit.forecasts[k] for fit in fits]) for k in FORECASTERS},
    )
