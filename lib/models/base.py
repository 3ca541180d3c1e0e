"""The interface that every factor model shares: returns ≈ loadings × factors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from .._support.errors import InputError
from ..panels import Panel, least_squares


@dataclass
class Model(ABC):
    """Settings as fields, and everything that `fit` learns as named arrays in `learned`."""

    learned: dict[str, np.ndarray] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @abstractmethod
    def fit(self, train: Panel, valid: Panel) -> Self:
        """Learn from `train`. Anything that must be chosen is chosen on `valid`."""

    @abstractmethod
    def loadings(self, panel: Panel) -> np.ndarray:
        """One row of loadings for each row of `panel`, from what was known before its date."""

    def factors(self, panel: Panel) -> np.ndarray:
        """One row of factors a date, from that date's returns: by default, their regression."""
        return least_squares(*normal_equations(panel, self.loadings(panel)))


def normal_equations(panel: Panel, loadings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """B′B and B′r for regressing each date's returns r on its loadings B.

    In a small universe one stock can carry a factor almost alone. So that the factor fades when
    that stock's return is missing, and does not explode, the hole counts as a fifth of a zero.
    """
    return panel.cross_products(loadings, missing_weight=0.2)


def combine(panel: Panel, loadings: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each row's loadings times its date's factors."""
    fitted = np.empty(len(loadings))
    for t, rows in enumerate(panel.rows()):
        fitted[rows] = loadings[rows] @ factors[t]
    return fitted


def reconstruct(model: Model, panel: Panel) -> np.ndarray:
    """The model's account of each return, given the factors of the same date."""
    return combine(panel, model.loadings(panel), model.factors(panel))


def check_factors(n_factors: int, most: int, limit: str) -> None:
    """Refuse a number of factors that the data cannot identify."""
    if not 1 <= n_factors <= most:
        raise InputError(
            f"Cannot fit {n_factors} factors to {limit}. Choose `n_factors` between 1 and {most}."
        )
