"""The projected autoencoder: factors are the regression of returns on the network's loadings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..panels import Panel, least_squares
from .base import check_factors, normal_equations
from .nn.batches import Batch, Sampler
from .nn.ensembles import Network, NeuralModel

RIDGE = 1e-3  # as a share of each loading's own sum of squares


class ProjectedNetwork(Network):
    """Factors have no weights of their own: they are a ridge regression, date by date."""

    def factors(self, batch: Batch, betas: Tensor) -> Tensor:
        by_date = betas.transpose(1, 2)  # (members, dates, K, stocks)
        gram = by_date @ by_date.mT
        gram = gram + torch.diag_embed(RIDGE * gram.diagonal(dim1=2, dim2=3) + 1e-9)
        return torch.linalg.solve(gram, (by_date * batch.returns[:, None]).sum(3)).mT


@dataclass
class ProjectedAutoencoder(NeuralModel):
    """r = g(z)′f + ε with f the ridge regression of r on g(z), on the inputs that earn a place.

    A first fit ranks the characteristics by their first-layer weights. Networks on the best 1, 2,
    3, … of them then compete on the validation dates, and the winning set gets the final fit.
    """

    steps: int = 250
    learning_rate: float = 0.02
    batch_dates: int = 12
    batch_stocks: int = 200
    sparsity: float = 2.0
    l1: float | None = 0.0  # the fit ignores the loadings' scale, so there is nothing to shrink

    def fit(self, train: Panel, valid: Panel) -> Self:
        stocks = int(train.counts.max())
        check_factors(self.n_factors, stocks - 1, f"{stocks} stocks a date")
        samplers = Sampler(train, self.device), Sampler(valid, self.device)
        inputs = len(train.names)
        screen = self.fit_on(np.ones((self.members, inputs), bool), *samplers)
        rank = (-screen.input_sizes().mean(0)).argsort().argsort().cpu().numpy()
        sizes = np.unique(np.geomspace(1, inputs, 12).round())
        candidates = rank < sizes[:, None]
        self.fit_on(candidates, *samplers)
        best = candidates[self.history.valid.min(0).argmin()]
        self.fit_on(np.tile(best, (self.members, 1)), *samplers)
        return self

    def fit_on(self, used: np.ndarray, training: Sampler, validation: Sampler) -> Network:
        """Train one member for each row of `used`, on the characteristics that the row marks."""
        network = ProjectedNetwork(self.beta_network(used.shape[1], len(used)))
        mask = torch.tensor(used[:, None], device=training.device)
        weight = network.to(training.device).get_parameter("betas.0.weight")
        # Small starting weights let the data, not the draw, decide which of them grow.
        weight.data *= 0.1 * mask * (mask.shape[2] / mask.sum(2, keepdim=True)).sqrt()
        weight.register_hook(lambda gradient: gradient * mask)  # a dropped input stays at 0
        self.learn(network, training, validation)
        return network

    def factors(self, panel: Panel) -> np.ndarray:
        loadings = self.member_loadings(panel.z)
        gram, cross = normal_equations(panel, loadings.reshape(len(loadings), -1))
        own = np.kron(np.eye(self.members), 1 + RIDGE * np.eye(self.n_factors))
        return least_squares(gram * own, cross)  # each member regresses on its own loadings
