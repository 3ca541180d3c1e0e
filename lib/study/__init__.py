"""The whole experiment: split a panel, fit models, forecast the test dates and score them."""

from . import verdicts
from .accounts import ledger
from .results import Study, forecast_table
from .run import run_study
from .settings import Settings
from .splits import Split, make_splits

__all__ = [
    "Settings",
    "Split",
    "Study",
    "forecast_table",
    "ledger",
    "make_splits",
    "run_study",
    "verdicts",
]
