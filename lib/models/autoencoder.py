"""The plain autoencoder: a network that rebuilds its input through a bottleneck."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from .._support.errors import InputError
from .nn import trainer


class Autoencoder(nn.Module):
    """An encoder from `features` to `factors` through `hidden` layers, and its mirror image.

    With no hidden layers both are linear, and training finds the subspace of PCA.
    """

    def __init__(
        self, features: int, factors: int, hidden: Sequence[int] = (), seed: int = 0
    ) -> None:
        super().__init__()
        widths = [features, *hidden, factors]
        if min(widths) < 1:
            raise InputError(f"The layers have widths {widths}. Give each at least one unit.")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.encoder, self.decoder = layers(widths), layers(widths[::-1])
        self.features, self.factors = features, factors
        self.mean, self.scale = np.zeros(features), 1.0

    def error(self, x: Tensor) -> Tensor:
        """The mean squared distance from each row to its reconstruction."""
        return (x - self.decoder(self.encoder(x))).square().sum(dim=1).mean()

    def fit(
        self, train: ArrayLike, valid: ArrayLike, steps: int = 600, learning_rate: float = 0.02
    ) -> trainer.History:
        """Train on the rows of `train`, and keep the state that best rebuilds those of `valid`.

        The losses returned are in units of the training data's total variance.
        """
        rows = _rows(train, self.features)
        if not np.ptp(rows, axis=0).any():
            raise InputError("The training rows are all the same. Give rows that vary.")
        # One scale for all features frees training from the units, yet leaves PCA the same.
        self.mean, self.scale = rows.mean(axis=0), float(np.sqrt(rows.var(axis=0).sum()))
        seen, unseen = self._scaled(rows), self._scaled(valid)
        return trainer.train(
            self,
            lambda: self.error(seen),
            lambda: self.error(unseen),
            steps=steps,
            learning_rate=learning_rate,
            checks=50,
        )

    def encode(self, X: ArrayLike) -> np.ndarray:
        """The factors of each row of `X`."""
        return self.encoder(self._scaled(X)).detach().numpy()

    def decode(self, F: ArrayLike) -> np.ndarray:
        """The features, in the data's own units, that each row of `F` stands for."""
        factors = torch.tensor(_rows(F, self.factors), dtype=torch.float32)
        return self.mean + self.scale * self.decoder(factors).detach().numpy()

    def _scaled(self, X: ArrayLike) -> Tensor:
        centred = _rows(X, self.features) - self.mean
        return torch.tensor(centred / self.scale, dtype=torch.float32)


def layers(widths: Sequence[int]) -> nn.Sequential:
    """Linear maps from each width to the next, with a tanh between them."""
    stack: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        stack += [nn.Linear(inputs, outputs), nn.Tanh()]
    return nn.Sequential(*stack[:-1])


def _rows(data: ArrayLike, columns: int) -> np.ndarray:
    rows = np.asarray(data, dtype=float)
    if rows.ndim != 2 or rows.shape[1] != columns or not len(rows):
        raise InputError(
            f"The data has shape {rows.shape}. Give one or more rows of {columns} columns."
        )
    if not np.isfinite(rows).all():
        raise InputError("The data has missing or infinite values. Drop or fill those rows.")
    return rows
