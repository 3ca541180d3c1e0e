"""The conditional autoencoder of Gu, Kelly and Xiu (2021), as an ensemble."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..panels import Panel
from .ipca import check_instruments
from .nn.batches import Batch, Sampler
from .nn.ensembles import Network, NeuralModel


class ConditionalNetwork(Network):
    """Factors are one linear layer, without bias, on the managed portfolios."""

    def __init__(self, betas: nn.Sequential, weight: Tensor) -> None:
        super().__init__(betas)
        self.weight = nn.Parameter(weight)  # (members, K, portfolios)

    def factors(self, batch: Batch, betas: Tensor) -> Tensor:
        return self.weight @ batch.portfolios.T


@dataclass
class ConditionalAutoencoder(NeuralModel):
    """r = g(z)′f + ε with f = W′x. CA0 to CA3 set `hidden` to (), (32,), (32, 16), (32, 16, 8)."""

    def fit(self, train: Panel, valid: Panel) -> Self:
        check_instruments(self.n_factors, self.portfolios(train).shape[1])
        training, validation = (Sampler(p, self.device, self.portfolios(p)) for p in (train, valid))
        basis = principal_basis(training.portfolios, self.overlap(train), self.n_factors)
        for sampler in training, validation:
            sampler.portfolios = sampler.portfolios @ basis
        betas = self.beta_network(len(train.names), self.members)
        self.learn(
            ConditionalNetwork(betas, self.starting_weight(len(basis))), training, validation
        )
        self.learned["weight"] = self.learned["weight"] @ basis.T
        return self

    def factors(self, panel: Panel) -> np.ndarray:
        return self.portfolios(panel) @ np.concatenate(self.learned["weight"]).T

    def portfolios(self, panel: Panel) -> np.ndarray:
        """What the factor network is fed: the managed portfolios."""
        return panel.managed

    def overlap(self, panel: Panel) -> np.ndarray:
        """Z′Z per row, which says how much of returns a unit of each portfolio explains."""
        return panel.moments[0].sum(0) / len(panel.returns)

    def starting_weight(self, portfolios: int) -> Tensor:
        """Each member starts from its own random rotation of the K leading components."""
        generator, k = torch.Generator().manual_seed(self.seed), self.n_factors
        rotations = torch.linalg.qr(torch.randn(self.members, k, k, generator=generator)).Q
        return nn.functional.pad(rotations, (0, portfolios - k)).contiguous()


def principal_basis(portfolios: np.ndarray, overlap: np.ndarray, n_factors: int) -> np.ndarray:
    """A change of basis to the portfolios' principal components, the first K of size 1.

    The factor layer is linear, so this changes no model, only how quickly Adam finds it. Later
    components stay smaller than the K-th: whitening them too would magnify noise.
    """
    values, vectors = np.linalg.eigh(overlap)
    root = vectors * np.sqrt(values.clip(0))
    explained = portfolios @ root
    variances, components = np.linalg.eigh(explained.T @ explained / len(explained))
    floor = max(variances[-n_factors], 1e-6 * variances[-1])
    return (root @ components / np.sqrt(variances.clip(floor)))[:, ::-1].astype(np.float32)
