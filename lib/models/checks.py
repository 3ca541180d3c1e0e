"""The checks that every model of ours passes, ready to run on yours."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._support.errors import InputError
from ..panels import Panel
from ..simulate import simulate_market
from .base import Model, reconstruct
from .guards import NotFittedError


class CheckFailed(AssertionError):
    """A model broke a rule that studies rely on."""


def check_model(model: Model, panel: Panel | None = None) -> list[str]:
    """Fit copies of `model` five times, and raise `CheckFailed` with every rule that they break.

    Returns the names of the checks, all passed. The data is a small simulated market with the
    characteristics z1 to z8; give a `panel` if the model needs others, or more of them.
    """
    if panel is None:
        panel = simulate_market(40, 120, characteristics=8, exit_rate=0.005).panel
    trial, failures = Trial(model, panel), []
    for check in CHECKS:
        try:
            check(trial)
        except Exception as error:
            raised = "" if isinstance(error, CheckFailed) else f"It raised {type(error).__name__}: "
            failures.append(f"- {check.__name__}: {raised}{error}")
            if check is shapes:  # nothing else can be judged
                raise CheckFailed(f"{type(model).__name__} fails:\n{failures[0]}") from error
    if failures:
        raise CheckFailed("\n".join([f"{type(model).__name__} fails:", *failures]))
    return [check.__name__ for check in CHECKS]


@dataclass
class Trial:
    """A model, a panel whose thirds train, validate and test, and the fit that others match."""

    model: Model
    panel: Panel

    def fit(self, panel: Panel, model: Model | None = None) -> tuple[Model, Panel]:
        """A fresh copy, or `model`, fitted to `panel`; and the test third."""
        third, model = len(panel.dates) // 3, model or replace(self.model)
        result = model.fit(panel[:third], panel[third : 2 * third])
        require(result is model, "`fit` must end with `return self`.")
        return model, panel[2 * third :]

    @cached_property
    def first(self) -> tuple[Model, Panel]:
        """The fit to the panel as it is."""
        return self.fit(self.panel)

    @cached_property
    def expected(self) -> np.ndarray:
        """Its account of the test returns."""
        return reconstruct(*self.first)


def require(holds: Any, complaint: str) -> None:
    """Fail with `complaint` unless the condition holds."""
    if not holds:
        raise CheckFailed(complaint)


def same(found: np.ndarray, expected: np.ndarray) -> bool:
    """Equal, but for the rounding of 32-bit arithmetic."""
    slack = 1e-4 * np.nan_to_num(np.abs(expected)).max()
    return found.shape == expected.shape and np.allclose(found, expected, 0, slack, equal_nan=True)


def refuses(error: type[Exception], method: Callable[[Panel], Any], panel: Panel) -> bool:
    """Whether calling `method` raises `error`."""
    try:
        method(panel)
    except error:
        return True
    return False


def shapes(trial: Trial) -> None:
    """Loadings are rows × K, and factors dates × K."""
    model, test = trial.first
    loadings, rows, dates = model.loadings(test), len(test.returns), len(test.dates)
    require(
        loadings.ndim == 2 and len(loadings) == rows,
        f"`loadings` has the shape {loadings.shape}. It needs one row for each of the panel's "
        f"{rows} rows, and a column for each factor.",
    )
    require(np.isfinite(loadings).all(), "Some loadings are NaN or infinite.")
    found, wanted = model.factors(test).shape, (dates, loadings.shape[1])
    require(found == wanted, f"`factors` has the shape {found}, not dates by factors, {wanted}.")


def determinism(trial: Trial) -> None:
    """A fit depends on its settings and data alone, not on chance or on an earlier fit."""
    used, _ = trial.fit(trial.panel[len(trial.panel.dates) // 10 :])
    require(
        same(reconstruct(*trial.fit(trial.panel, used)), trial.expected),
        "Two fits to the same data differ. Draw random numbers from a `seed` among the "
        "settings, and let `fit` start afresh each time.",
    )


def learned_arrays(trial: Trial) -> None:
    """The settings and `learned` are the whole of a fitted model, so that it can be saved."""
    model, test = trial.first
    copy = replace(trial.model)
    copy.learned = {name: np.asarray(value) for name, value in model.learned.items()}
    copy.feature_names_in_ = model.feature_names_in_
    advice = "Put all that `fit` learns into `self.learned`, as arrays of numbers or text."
    require(not any(value.dtype.hasobject for value in copy.learned.values()), advice)
    require(
        not refuses(AttributeError, copy.loadings, test)
        and same(reconstruct(copy, test), trial.expected),
        f"A copy with the same settings and `learned` is another model. {advice}",
    )


def no_leak(trial: Trial) -> None:
    """Loadings use no return of their own date or later, and factors none of a later date."""
    (model, test), rng = trial.first, np.random.default_rng(0)
    today = len(test.dates) // 2
    returns = np.where(test.day >= today, rng.permutation(test.returns), test.returns)
    z = np.where(test.day[:, None] > today, rng.permutation(test.z), test.z)
    changed, known = replace(test, returns=returns, z=z), test.day <= today
    require(
        same(model.loadings(changed)[known], model.loadings(test)[known]),
        "Loadings use the future: they moved with returns of their own date or later, or with "
        "later characteristics.",
    )
    require(
        same(model.factors(changed)[:today], model.factors(test)[:today]),
        "Factors use the future: they moved with the data of later dates.",
    )


def row_order(trial: Trial) -> None:
    """The order of the stocks within a date means nothing."""
    model, test = trial.first
    order = np.lexsort([np.random.default_rng(0).random(len(test.day)), test.day])
    parts = {part.name: getattr(test, part.name) for part in fields(test)}
    by_row = {k: v[order] for k, v in parts.items() if np.shape(v)[:1] == order.shape}
    require(
        same(reconstruct(model, replace(test, **by_row)), trial.expected[order]),
        "Shuffling the stocks within each date changed the fit. Identify a stock by its symbol, "
        "not by its row.",
    )


def symbol_names(trial: Trial) -> None:
    """A stock is known by its symbol, whatever that is and wherever the panel lists it."""
    renamed = np.array([f"é {i}" for i in range(len(trial.panel.symbols), 0, -1)])
    model, test = trial.fit(replace(trial.panel, symbols=renamed))
    relisted = replace(test, symbols=renamed[::-1], stock=len(renamed) - 1 - test.stock)
    require(
        same(reconstruct(model, relisted), trial.expected),
        "Renaming the stocks, and listing them in another order, changed the fit. `panel.stock` "
        "holds positions in `panel.symbols`, which differ from one panel to another.",
    )


def units(trial: Trial) -> None:
    """Returns in other units give the same fit in those units."""
    scale = 128  # a power of two, which adds no rounding
    model, test = trial.fit(replace(trial.panel, returns=scale * trial.panel.returns))
    found = reconstruct(model, test)
    # A discount factor's loadings are portfolio weights, which shrink as returns grow.
    require(
        same(found / scale, trial.expected) or same(found * scale, trial.expected),
        "The fit depends on the units of returns. Make each penalty and tolerance relative to "
        "their size.",
    )


def missing_returns(trial: Trial) -> None:
    """A stock without a return, or a whole date without any, spoils nothing else."""
    model, test = trial.first
    holes = (np.arange(len(test.day)) % 7 == 0) | (test.day == 1)
    gappy = replace(test, returns=np.where(holes, np.nan, test.returns))
    traded = gappy.date_sums(np.isfinite(gappy.returns)) > 0
    require(
        np.isfinite(model.loadings(gappy)).all()
        and np.isfinite(model.factors(gappy)[traded]).all(),
        "A missing return made loadings or factors NaN. Leave out the returns that are NaN.",
    )


def guards(trial: Trial) -> None:
    """The model refuses to work unfitted, and refuses other characteristics if it reads any."""
    model, test = trial.first
    require(
        refuses(NotFittedError, replace(trial.model).loadings, test) or not model.learned,
        "It learns, yet gives loadings before `fit`. Leave `learns` True.",
    )
    other = replace(test, z=-test.z, names=tuple(f"not {name}" for name in test.names))
    require(
        refuses(InputError, model.loadings, other)
        or same(reconstruct(model, other), trial.expected),
        "It reads characteristics, yet accepts any. Leave `reads_characteristics` True.",
    )


CHECKS = (
    shapes,
    determinism,
    learned_arrays,
    no_leak,
    row_order,
    symbol_names,
    units,
    missing_returns,
    guards,
)
