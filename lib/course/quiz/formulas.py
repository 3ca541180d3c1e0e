"""The arithmetic that a bank may contain. It is evaluated without running Python code."""

import math
import re
from collections.abc import Callable, Mapping

from simpleeval import InvalidExpression, simple_eval

from ..._support.errors import InputError


def evaluate(formula: str, values: Mapping[str, float], **extra: Callable[[], float]) -> float:
    """Work out a formula such as `sqrt(n) / 2` from named values."""
    names = ("sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "ceil")
    functions = {name: getattr(math, name) for name in names}
    functions |= {"abs": abs, "min": min, "max": max, "round": round, **extra}
    try:
        if "^" in formula:
            raise ValueError("write a power as **")
        result = float(simple_eval(formula, names={"pi": math.pi, **values}, functions=functions))
        if not math.isfinite(result):
            raise ValueError("the result is not finite")
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"cannot work out {formula!r}: {error}") from error
    return result


def spell(number: float) -> str:
    """A number to six significant digits, or to the unit if it has more whole digits."""
    return f"{number:.0f}" if abs(number) >= 1e5 else f"{number + 0.0:.6g}"


def fill(text: str, values: Mapping[str, float]) -> str:
    """Replace each `@{formula}` with its value."""
    return re.sub(r"@\{([^{}]+)\}", lambda found: spell(evaluate(found[1], values)), text).strip()
