"""Numbers and lists as a sentence needs them, and text as a spreadsheet does."""

import re
from collections.abc import Iterable

FORMULA = r"^(\s*[=+\-@\t\r])"  # a spreadsheet would run a cell that starts like this


def signed(value: float, digits: str = ".3f") -> str:
    """A number with a true minus sign."""
    return f"{value:z{digits}}".replace("-", "−")


def listed(items: Iterable[str]) -> str:
    """A, B and C."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def p_value(p: float) -> str:
    """`p = 0.03`, or `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def spreadsheet_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a cell as a formula, a number or a date."""
    return f"'{cell}" if re.match(rf"{FORMULA}|[\d\s/.,:%eE+-]+$", cell) else cell
