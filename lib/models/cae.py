"""The conditional autoencoder of Gu, Kelly and Xiu (2021), as an ensemble."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..panels import Panel
from .ipca import check_instruments
from .nn.batches import Batch, Sampler
from .nn.ensembles import Network, NeuralModel, arrays


class ConditionalNetwork(Network):
    """Factors are one linear layer, without bias, on the managed portfolios."""

    def __init__(self, betas: nn.Sequential, weight: Tensor) -> None:
        super().__init__(betas)
        self.weight = nn.Parameter(weight)  # (members, K, portfolios)

    def errors(self, batch: Batch, betas: Tensor) -> Tensor:
        factors = self.weight @ batch.portfolios.T
        return batch.returns - (betas * factors[..., None]).sum(1)


@dataclass
class ConditionalAutoencoder(NeuralModel):
    """r = g(z)′f + ε with f = W′x. CA0 to CA3 set `hidden` to (), (32,), (32, 16), (32, 16, 8)."""

    def fit(self, train: Panel, valid: Panel) -> Self:
        check_instruments(self.n_factors, self.portfolios(train).shape[1])
        training, validation = (Sampler(p, self.device, self.portfolios(p)) for p in (train, valid))
        sizes = np.sqrt(np.mean(training.portfolios**2, 0))
        sizes = sizes.clip(1e-3 * sizes.max() or 1)
        start = self.starting_weight(train, training.portfolios) * torch.tensor(sizes)
        for sampler in training, validation:
            sampler.portfolios = sampler.portfolios / sizes
        network = ConditionalNetwork(self.beta_network(len(train.names), self.members), start)
        if self.focused:
            network.first_layer.align(torch.arange(len(train.names)))
        self.learn(network, training, validation)
        self.learned = arrays(network)
        self.learned["weight"] = self.learned["weight"] / sizes
        return self

    def factors(self, panel: Panel) -> np.ndarray:
        return self.portfolios(panel) @ np.concatenate(self.learned["weight"]).T

    def portfolios(self, panel: Panel) -> np.ndarray:
        """What the factor network is fed: the managed portfolios."""
        return panel.managed

    def starting_weight(self, train: Panel, portfolios: np.ndarray) -> Tensor:
        """Each member starts from its own random rotation of the K leading components."""
        generator, k = torch.Generator().manual_seed(self.seed), self.n_factors
        rotations = torch.linalg.qr(torch.randn(self.members, k, k, generator=generator)).Q
        overlap = train.moments[0].sum(0) / len(train.returns)
        return rotations @ torch.tensor(leading_components(portfolios, overlap, k).T).float()


def leading_components(portfolios: np.ndarray, overlap: np.ndarray, n_factors: int) -> np.ndarray:
    """The K mixtures of the portfolios that explain most of returns, as columns, each of size 1.

    `overlap` is Z′Z per row, which says how much of returns a unit of each portfolio explains.
    """
    values, vectors = np.linalg.eigh(overlap)
    root = vectors * np.sqrt(values.clip(0))
    explained = portfolios @ root
    variances, components = np.linalg.eigh(explained.T @ explained / len(explained))
    sizes = np.sqrt(variances.clip(1e-6 * variances[-1] or 1))
    return (root @ components / sizes)[:, -n_factors:]
