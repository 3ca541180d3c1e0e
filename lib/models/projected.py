"""The projected autoencoder: factors are the regression of returns on the network's loadings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import prune

from ..panels import Panel, least_squares
from .base import check_factors, normal_equations
from .nn.batches import Batch, Sampler
from .nn.ensembles import Network, NeuralModel, Rounds, arrays

RIDGE = 1e-3  # as a share of each loading's own sum of squares
CLOSE = 5e-4  # in validation R²: what a smaller set of characteristics may give up
PLENTY = 50_000  # rows a characteristic; with more, a useless one costs less than a wrong choice


class ProjectedNetwork(Network):
    """Factors have no weights of their own: they are a ridge regression, date by date.

    Each stock's error is from the regression without it, which is its residual over one less its
    leverage. Plain residuals would reward a factor that singles out a few wild stocks.
    """

    def errors(self, batch: Batch, betas: Tensor) -> Tensor:
        by_date = betas.transpose(1, 2)  # (members, dates, K, stocks)
        gram = by_date @ by_date.mT
        gram = gram + torch.diag_embed(RIDGE * gram.diagonal(dim1=2, dim2=3) + 1e-9)
        portfolios = torch.linalg.inv(gram) @ by_date
        factors = (portfolios * batch.returns[:, None]).sum(3, keepdim=True)
        leverage = (portfolios * by_date).sum(2)
        return (batch.returns - (factors * by_date).sum(2)) / (1 - leverage)


@dataclass
class ProjectedAutoencoder(NeuralModel):
    """r = g(z)′f + ε with f the ridge regression of r on g(z), on the inputs that earn a place.

    A first fit ranks the characteristics by their first-layer weights. Networks on the best 1, 2,
    3, … of them then compete on the validation dates. The smallest set that all but ties
    with the winner gets the final fit. It gets them all with `select=False`, or with 50,000 rows
    or more for each. Unless `hidden` says otherwise, it has one layer of two units for each
    characteristic, and at least 32.
    """

    first_strength = 0.25

    hidden: tuple[int, ...] | None = None
    learning_rate: float = 0.04
    batch_dates: int = 8
    batch_stocks: int = 200
    l1: float | None = 0.0  # the fit ignores the loadings' scale, so there is nothing to shrink
    focus: float = 1.5
    select: bool = True

    def fit(self, train: Panel, valid: Panel) -> Self:
        stocks = int(train.counts.max())
        check_factors(self.n_factors, stocks - 1, f"{stocks} stocks a date")
        samplers = Sampler(train, self.device), Sampler(valid, self.device)
        choose = self.select and len(train.returns) < PLENTY * len(train.names)
        kept = self.selection(*samplers) if choose else np.ones(len(train.names), bool)
        network = self.network_on(np.tile(kept, (self.members, 1)), max(32, 2 * int(kept.sum())))
        self.learn(network, *samplers)
        prune.remove(network.first_layer, "weight")
        self.learned = arrays(network)
        return self

    @property
    def kept(self) -> np.ndarray:
        """Which of the characteristics the fitted networks read."""
        self.check_fitted()
        return np.asarray(self.learned["betas.0.weight"].any((0, 1)))

    def selection(self, training: Sampler, validation: Sampler) -> np.ndarray:
        """The characteristics that earn a place, found by small networks in one round each."""
        inputs = training.z.shape[1]
        # Bold steps, or a unit that starts on a useless input, would upset the ranking.
        gently = replace(self, learning_rate=self.learning_rate / 2, focus=0.0)
        screen = gently.network_on(np.ones((3, inputs), bool), 32)
        first = Rounds(gently, screen, training, validation)
        first.run(200, self.first_strength)
        rank = (-screen.input_sizes().mean(0)).argsort().argsort().cpu().numpy()
        candidates = rank < np.unique(np.geomspace(1, inputs, 11).round())[:, None]
        # All go on from the same network, so that their inputs decide between them, and not luck.
        rivals = gently.network_on(candidates, 32)
        for rival, source in zip(rivals.parameters(), screen.parameters(), strict=True):
            rival.data[:] = source.data[first.best.argmin()]
        contest = Rounds(gently, rivals, training, validation)
        contest.run(50, self.first_strength)
        close = contest.best <= contest.best.min() + CLOSE
        return candidates[close.argmax()]

    def network_on(self, used: np.ndarray, units: int) -> Network:
        """One member for each row of `used`, reading the characteristics that the row marks."""
        network = ProjectedNetwork(self.beta_network(used.shape[1], len(used), units))
        layer, mask = network.first_layer, torch.tensor(used[:, None])
        # Small starting weights let the data, not the draw, decide which of them grow.
        scale = (mask.shape[2] / mask.sum(2, keepdim=True)).sqrt()
        layer.weight.data *= 0.1 * mask * scale
        layer.bias.data *= scale
        if self.focused:
            layer.align(mask.any(0)[0].nonzero()[:, 0])
        prune.custom_from_mask(layer, "weight", mask.expand_as(layer.weight))
        return network

    def factors(self, panel: Panel) -> np.ndarray:
        loadings = self.member_loadings(panel.z)
        gram, cross = normal_equations(panel, loadings.reshape(len(loadings), -1))
        own = np.kron(np.eye(self.members), 1 + RIDGE * np.eye(self.n_factors))
        return least_squares(gram * own, cross)  # each member regresses on its own loadings
