"""Training, validation and test dates, for one fit or for one a year."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._support.errors import InputError
from ..inference import FEWEST_DATES
from ..panels import Panel
from .settings import Settings

FEWEST_TRAINING_DATES = 12


class Split(NamedTuple):
    """Three consecutive stretches of one panel."""

    train: Panel
    valid: Panel
    test: Panel


def with_windows(panel: Panel, settings: Settings) -> Settings:
    """Fill in the default lengths of the validation and test windows."""
    span = int((panel.dates[-1] - panel.dates[0]).astype(int))
    return replace(
        settings,
        valid_days=round(0.15 * span) if settings.valid_days is None else settings.valid_days,
        test_days=round(0.2 * span) if settings.test_days is None else settings.test_days,
    )


def make_splits(panel: Panel, settings: Settings) -> list[Split]:
    """One split or, with refits, one a test year: training grows and validation rolls forward."""
    return splits_of(panel, with_windows(panel, settings))


def splits_of(panel: Panel, settings: Settings) -> list[Split]:
    """The same, for settings whose windows are filled in."""
    valid_days, test_days = settings.valid_days or 0, settings.test_days or 0
    first = Split(*panel.split(valid_days, test_days))
    sizes = [len(part.dates) for part in first]
    if sizes[0] < FEWEST_TRAINING_DATES or min(sizes) < FEWEST_DATES:
        raise InputError(
            f"Too little history for these windows. After the first year, which characteristics "
            f"use up, there are {sizes[0]} training, {sizes[1]} validation and {sizes[2]} test "
            f"dates, where {FEWEST_TRAINING_DATES}, {FEWEST_DATES} and {FEWEST_DATES} are the "
            "least. Supply more dates, or change `valid_days` and `test_days`."
        )
    if not settings.refit:
        return [first]
    years = np.arange(0, test_days, 365.25).astype(int)
    opens = panel.dates[-1] - (test_days - years).astype("timedelta64[D]")
    validation = np.timedelta64(valid_days, "D")
    splits = [
        Split(
            panel.between(None, start - validation),
            panel.between(start - validation, start),
            panel.between(start, end),
        )
        for start, end in zip(opens, [*opens[1:], None], strict=True)
    ]
    return [split for split in splits if len(split.test.dates)]
