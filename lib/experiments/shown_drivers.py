"""A conditional autoencoder that is shown a simulation's driving series. Real data has none."""

from dataclasses import dataclass, field, fields

import numpy as np

from .._support.errors import InputError
from ..models.base import Model
from ..models.cae import ConditionalAutoencoder
from ..panels import Panel
from ..simulate import Simulation


@dataclass
class AutoencoderShownDrivers(ConditionalAutoencoder):
    """The factor network reads the simulated series in place of managed portfolios."""

    market: Simulation = field(kw_only=True, repr=False)

    def portfolios(self, panel: Panel) -> np.ndarray:
        return self.market.drivers[self.market.panel.dates.searchsorted(panel.dates)]

    def overlap(self, panel: Panel) -> np.ndarray:
        """How alike two series are in the managed portfolios that they move."""
        drivers = self.portfolios(panel)
        moves = np.linalg.lstsq(drivers, panel.managed)[0]
        return moves @ super().overlap(panel) @ moves.T


def show_drivers(model: Model, market: Simulation) -> AutoencoderShownDrivers:
    """The same network as `model`, reading the series that drive `market`."""
    if not isinstance(model, ConditionalAutoencoder):
        raise InputError("Only ca0 to ca3 have a factor network to show the simulated series to.")
    settings = {f.name: getattr(model, f.name) for f in fields(model) if f.init}
    return AutoencoderShownDrivers(**settings, market=market)
