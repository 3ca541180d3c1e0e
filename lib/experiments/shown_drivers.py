"""A conditional autoencoder that is shown a simulation's driving series. Real data has none."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._support.errors import InputError
from ..models.base import Model
from ..models.cae import ConditionalAutoencoder
from ..models.nn import Network, trainer
from ..models.nn.batches import Sampler
from ..panels import Panel
from ..simulate import Simulation

PAPER: dict[str, Any] = {"batch_norm": True, "focus": 0.0}
# The paper reports none of these three. They were set on other markets, to land near its Table 6.
STEPS, LEARNING_RATE, LASSO = 120, 0.03, 0.0034


@dataclass
class AutoencoderShownDrivers(ConditionalAutoencoder):
    """The factor network reads the simulated series in place of managed portfolios."""

    market: Simulation = field(kw_only=True, repr=False)

    def portfolios(self, panel: Panel) -> np.ndarray:
        return self.market.drivers[self.market.panel.dates.searchsorted(panel.dates)]

    def starting_weight(self, train: Panel, portfolios: np.ndarray) -> Tensor:
        """Small and random: the series are alike in size, so their components say nothing."""
        generator = torch.Generator().manual_seed(self.seed)
        weight = torch.randn(self.members, self.n_factors, portfolios.shape[1], generator=generator)
        return 0.3 * weight / float(np.sqrt(np.mean(np.sum(portfolios**2, 1))))


@dataclass
class PaperAutoencoder(AutoencoderShownDrivers):
    """The same, trained by Adam with one L1 penalty, as Gu, Kelly and Xiu train theirs."""

    def learn(self, network: Network, training: Sampler, validation: Sampler) -> None:
        rng = np.random.default_rng(self.seed)
        held = validation.everything(rng)
        self.history = trainer.train(
            network,
            lambda: network(training.draw(self.batch_dates, self.batch_stocks, rng)),
            lambda: network(held),
            steps=STEPS,
            learning_rate=LEARNING_RATE,
            penalty=lambda: LASSO * network.absolute_weights().sum(1),
            checks=5,
        )


def show_drivers(model: Model, market: Simulation, as_in_paper: bool = True) -> Model:
    """The same network as `model`, reading the series that drive `market`."""
    if not isinstance(model, ConditionalAutoencoder):
        raise InputError("Only ca0 to ca3 have a factor network to show the simulated series to.")
    settings: dict[str, Any] = {f.name: getattr(model, f.name) for f in fields(model) if f.init}
    if as_in_paper:
        return PaperAutoencoder(**settings | PAPER, market=market)
    return AutoencoderShownDrivers(**settings, market=market)
