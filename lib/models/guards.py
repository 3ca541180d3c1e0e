"""What every model checks at its door. `Model` wraps each subclass's methods in these."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import Field, fields
from functools import wraps
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from .._support.errors import InputError
from ..panels import Panel

if TYPE_CHECKING:
    from .base import Model

Method = Callable[..., Any]
Rule = tuple[str, Callable[[Any], bool]]

COUNT: Rule = "a whole number, 1 or more", lambda x: isinstance(x, Integral) and int(x) >= 1
SIZE: Rule = "a number, 0 or more", lambda x: 0 <= x < math.inf
# A setting with one of these names obeys its rule in any model; so does each entry of a tuple.
RULES: dict[str, Rule] = {
    **dict.fromkeys(("n_factors", "members", "hidden", "steps", "max_iterations"), COUNT),
    **dict.fromkeys(("batch_dates", "batch_stocks", "depths", "trees", "most_rows"), COUNT),
    **dict.fromkeys(("sparsity", "l1", "focus", "tolerance", "shrinkages"), SIZE),
    "learning_rate": ("a number above 0", lambda x: 0 < x < math.inf),
    "seed": ("a whole number, 0 or more", lambda x: isinstance(x, Integral) and int(x) >= 0),
}

# The models with a guarded call under way. What such a model asks of itself is its own affair.
_entered: ContextVar[tuple[int, ...]] = ContextVar("entered", default=())


class NotFittedError(InputError):
    """A model was used before `fit`."""


class ConvergenceWarning(UserWarning):
    """A fit used up its iterations while it was still improving."""


class UnusablePanel(Panel):
    """Stands in for a missing or misplaced `valid`, so that only a model that reads it fails."""

    def __init__(self, why: str) -> None:
        object.__setattr__(self, "_why", why)

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_"):
            return super().__getattribute__(name)
        raise InputError(vars(self)["_why"])


@contextmanager
def inside(model: "Model") -> Iterator[None]:
    """Let `model` call its own methods, and its parents', unguarded."""
    token = _entered.set((*_entered.get(), id(model)))
    try:
        yield
    finally:
        _entered.reset(token)


def guard_fit(fit: Method) -> Method:
    """Check the settings and the panels, and remember the characteristics."""
    optional = list(inspect.signature(fit).parameters.values())[-1].default is None

    @wraps(fit)
    def guarded(model: "Model", train: Panel, valid: Panel | None = None, **more: Any) -> Any:
        if id(model) in _entered.get():
            return fit(model, train, valid, **more)
        for setting in fields(model):
            check_setting(setting, getattr(model, setting.name, None))
        if not isinstance(train, Panel) or not np.isfinite(train.returns).any():
            raise InputError("`train` must be a Panel that holds some returns.")
        if (valid is not None or not optional) and (why := objection(model, train, valid)):
            valid = UnusablePanel(why)
        try:
            with inside(model):
                result = fit(model, train, valid, **more)
        except BaseException:  # half of a fit must not pass for a whole one
            model.learned = {}
            vars(model).pop("feature_names_in_", None)
            raise
        model.feature_names_in_ = tuple(train.names)
        return result

    return guarded


def guard_use(method: Method) -> Method:
    """Refuse an unfitted model, and characteristics other than those it was fitted on."""

    @wraps(method)
    def guarded(model: "Model", panel: Panel, *args: Any, **kwargs: Any) -> Any:
        if id(model) not in _entered.get():
            model.check_fitted()
            expected = getattr(model, "feature_names_in_", panel.names)
            if why := other_characteristics(model, expected, panel):
                raise InputError(why)
        with inside(model):
            return method(model, panel, *args, **kwargs)

    return guarded


def guard_factors(factors: Method) -> Method:
    """Also hand over raw returns, so that every model's factors could have been earned."""

    @wraps(factors)
    def of_traded_returns(model: "Model", panel: Panel, *args: Any, **kwargs: Any) -> Any:
        return factors(model, panel.traded, *args, **kwargs)

    return guard_use(of_traded_returns)


def check_setting(setting: Field[Any], value: Any) -> None:
    """Refuse a value that breaks the rule for its name. A model's own default always stands."""
    if setting.name not in RULES or not setting.init or value is setting.default:
        return
    wanted, obeys = RULES[setting.name]
    several = isinstance(value, tuple | list | np.ndarray)
    example = (32,) if "tuple[" in str(setting.type) else setting.default
    if isinstance(example, tuple | Real) and several == isinstance(example, Real):
        raise InputError(f"`{setting.name}` is {value!r}. Write it like {example!r}.")
    if not all(isinstance(x, Real) and obeys(x) for x in (value if several else [value])):
        each = "Each entry" if several else "It"
        raise InputError(f"`{setting.name}` is {value!r}. {each} must be {wanted}.")


def objection(model: "Model", train: Panel, valid: Panel | None) -> str | None:
    """Why `valid` cannot judge a fit to `train`, if it cannot."""
    if isinstance(valid, UnusablePanel):  # handed on by a model that holds this one
        return vars(valid)["_why"]
    if not isinstance(valid, Panel) or not len(valid.dates):
        return (
            f"{type(model).__name__} makes its choices on validation dates, and has none. Call "
            "`fit(train, valid)`, where `valid` is a Panel of later dates."
        )
    if valid.dates[0] <= train.dates[-1]:
        return (
            f"`valid` starts on {valid.dates[0]}, and `train` runs to {train.dates[-1]}. "
            "Validation dates must all come after the training dates, as from `Panel.split`."
        )
    return other_characteristics(model, train.names, valid)


def other_characteristics(model: "Model", expected: Sequence[str], panel: Panel) -> str | None:
    """How the panel's characteristics differ from those `expected`, if that matters."""
    if not model.reads_characteristics or tuple(panel.names) == tuple(expected):
        return None
    lacks = [name for name in expected if name not in panel.names]
    adds = [name for name in panel.names if name not in expected]
    faults = [f"{verb} {names}" for verb, names in (("lacks", lacks), ("adds", adds)) if names]
    return (
        f"{type(model).__name__} was fitted on the characteristics {list(expected)}, and this "
        f"panel {' and '.join(faults) or 'has them in another order'}. Make the panel with the "
        "same ones in the same order, or fit again."
    )
