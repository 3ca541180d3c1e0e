"""What a study is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """What a study does. Days are calendar days, counted back from the panel's last date."""

    models: Sequence[str] = ("market", "pca", "ipca", "ca1")
    n_factors: int = 3
    valid_days: int | None = None  # by default 15% of the panel's span
    test_days: int | None = None  # by default 20% of it
    refit: bool = False  # fit afresh for each year of the test window
    seed: int = 0
    device: str = "cpu"
