"""What the conditional and the projected autoencoder share: an ensemble of beta networks."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from ...panels import Panel
from ..base import Model
from .batches import Batch, Sampler
from .layers import Linear, perceptron
from .soap import Soap
from .trainer import History, train

FIRST_ROUND = 100  # steps
LARGE = 400_000  # rows; the first round grows with a larger panel, up to twofold
STEADY = 0.005  # a round that gains n times this R² is followed by one n times as long
WEAKER, STRONGER = 1 / 6, 4  # what one round does to the penalties
PASSES, FEWEST_STEPS = 10, 800  # training may see each row this often, or else take these steps


class Network(nn.Module):
    """Returns ≈ betas × factors for each member; a subclass says where factors come from."""

    def __init__(self, betas: nn.Sequential) -> None:
        super().__init__()
        self.betas = betas

    @property
    def first_layer(self) -> Linear:
        """The layer that reads the characteristics."""
        return cast(Linear, self.betas[0])

    @abstractmethod
    def errors(self, batch: Batch, betas: Tensor) -> Tensor:
        """What betas (members, K, dates, stocks) leave unexplained: (members, dates, stocks)."""

    def forward(self, batch: Batch) -> Tensor:
        """Each member's mean squared error on a batch."""
        betas = self.betas(batch.z.flatten(1)).unflatten(2, batch.returns.shape)
        return self.errors(batch, betas).square().mean((1, 2))

    def input_sizes(self) -> Tensor:
        """The share of each member's first layer that each characteristic takes: (members, P)."""
        sizes = self.first_layer.weight.square().sum(1)
        return (sizes / sizes.sum(1, keepdim=True) + 1e-12).sqrt()

    def blur(self) -> Tensor:
        """The sum, over √units, of each unit's L1 norm over its L2: 1 if it reads one input."""
        weights = self.first_layer.weight
        ratios = weights.abs().sum(2) / (weights.square().sum(2) + 1e-12).sqrt()
        return ratios.sum(1) / weights.shape[1] ** 0.5

    def absolute_weights(self) -> Tensor:
        """What an L1 term shrinks: (members, weights). It takes in the factor network, which could
        otherwise absorb any shrinkage, and leaves out biases and batch-norm scales."""
        weights = [w.flatten(1) for name, w in self.named_parameters() if "weight" in name]
        return torch.cat(weights, 1).abs()


@dataclass
class NeuralModel(Model):
    """The settings and the training of an ensemble whose loadings are g(z).

    Training goes in rounds, each less penalised than the last, and longer the more that one
    gained. It ends when a round gains less than `tolerance` in validation R², or after 10 passes
    over the rows (800 steps at least, `steps` at most). If the first easing of the penalties does
    not pay, and the panel is not large, the rounds strengthen them instead.

    `sparsity` pushes the first layer to use few characteristics, and `l1` shrinks all weights.
    They start at 8 and at 10,000/rows (at most 1), or lower if there are over 1,000 rows for each
    characteristic, and `sparsity` is divided by √rows. Give either a number to fix it.

    Each hidden unit starts on one characteristic, and `focus`/√rows is the price of reading others.
    That holds in every round; 0 lifts it, and starts the units at random. Returns are rescaled for
    training, so no setting depends on their units.
    """

    first_strength: ClassVar[float] = 1.0  # of the penalties in the first round, at most

    n_factors: int = 3
    hidden: tuple[int, ...] | None = (32,)
    members: int = 5
    steps: int = 5000
    learning_rate: float = 0.025
    batch_dates: int = 64
    batch_stocks: int = 32
    sparsity: float | None = None
    l1: float | None = None
    batch_norm: bool = False
    seed: int = 0
    device: str = "cpu"
    tolerance: float = 0.003
    focus: float = 0.7
    history: History = field(init=False, repr=False, compare=False)

    @property
    def focused(self) -> bool:
        """Whether `focus` applies. Without a hidden layer, there are no units to focus."""
        return self.focus > 0 and self.hidden != ()

    def beta_network(self, inputs: int, members: int, units: int = 32) -> nn.Sequential:
        """Fresh beta networks, which start with small loadings. `units` stands in for `hidden`."""
        generator = torch.Generator().manual_seed(self.seed)
        widths = (inputs, *((units,) if self.hidden is None else self.hidden), self.n_factors)
        return perceptron(members, widths, generator, self.batch_norm, last_scale=0.1)

    def learn(self, network: Network, training: Sampler, validation: Sampler) -> None:
        """Train `network` in rounds, for as long as the validation dates reward it."""
        fit = Rounds(self, network, training, validation)
        rows, inputs = len(training.rows), training.z.shape[1]
        steps, growth = FIRST_ROUND * np.clip(rows / LARGE, 1, 2), 2.0
        strength, change = min(self.first_strength, np.sqrt(1000 * inputs / rows)), WEAKER
        fit.run(steps, strength)
        while fit.steps_left:
            gain = fit.run(steps * growth, strength * change)
            if gain > self.tolerance:
                steps, strength = steps * growth, strength * change
                growth = np.clip(gain / STEADY, 1, 6) if change == WEAKER else 1
            elif change == WEAKER and steps == FIRST_ROUND:
                change, growth = STRONGER, 1.5
            else:
                break
        if fit.history.steps[-1] == self.steps:
            self.warn_unconverged(f"It used all of its {self.steps} `steps`. Allow more.", 1)
        self.history = fit.history

    def penalty(self, network: Network, rows: int, strength: float) -> Tensor:
        """Each member's penalties. `strength` scales those that the settings leave open."""
        sparsity = 8 * strength if self.sparsity is None else self.sparsity
        l1 = min(10_000 / rows, 1) * strength if self.l1 is None else self.l1
        spread = sparsity * network.input_sizes().sum(1)
        if self.focused:
            spread = spread + self.focus * network.blur()
        return spread / rows**0.5 + l1 * network.absolute_weights().mean(1)

    @torch.no_grad()
    def member_loadings(self, z: np.ndarray) -> np.ndarray:
        """Each member's loadings for rows of characteristics: (rows, members, K)."""
        self.check_fitted()
        units = self.learned["betas.0.weight"].shape[1]
        network = self.beta_network(z.shape[1], self.members, units).eval()
        network.load_state_dict(
            {name: torch.tensor(self.learned[f"betas.{name}"]) for name in network.state_dict()}
        )
        loadings = np.empty((len(z), self.members, self.n_factors), np.float32)
        for first in range(0, len(z), 2048):  # pieces small enough to stay in the cache
            rows = torch.tensor(z[first : first + 2048].T.copy(), dtype=torch.float32)
            loadings[first : first + 2048] = network(rows).permute(2, 0, 1).numpy()
        return loadings

    def loadings(self, panel: Panel) -> np.ndarray:
        """The members' loadings side by side, over their number: the product is their mean."""
        return self.member_loadings(panel.z).reshape(len(panel.z), -1) / self.members

    def member(self, index: int) -> "NeuralModel":
        """One member of a fitted ensemble, as a model of its own."""
        self.check_fitted()
        single = replace(self, members=1)
        single.feature_names_in_ = self.feature_names_in_
        single.learned = {name: value[index : index + 1] for name, value in self.learned.items()}
        return single


def arrays(network: Network) -> dict[str, np.ndarray]:
    """A trained network's weights, as a model's `learned`."""
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


class Rounds:
    """A fit under way. Each round goes on from every member's best weights so far."""

    def __init__(
        self, model: NeuralModel, network: Network, training: Sampler, validation: Sampler
    ) -> None:
        self.model, self.network, self.training = model, network.to(training.device), training
        self.rng, self.soap = np.random.default_rng(model.seed), Soap(self.network)
        self.held = validation.everything(self.rng)
        self.best = np.full(len(network.first_layer.bias), np.inf, np.float32)
        rows = len(training.rows)
        self.dates = round(model.batch_dates * np.clip(rows / LARGE, 1, 2))
        passes = PASSES * rows // (self.dates * model.batch_stocks)
        self.steps_left = min(model.steps, max(passes, FEWEST_STEPS))

    def run(self, length: float, strength: float) -> float:
        """Train for `length` steps, or all that are left if few would remain; return the gain."""
        model, rows, before = self.model, len(self.training.rows), self.best
        steps = round(length) if 1.5 * length < self.steps_left else self.steps_left
        history = train(
            self.network,
            lambda: self.network(self.training.draw(self.dates, model.batch_stocks, self.rng)),
            lambda: self.network(self.held),
            steps=steps,
            learning_rate=model.learning_rate,
            penalty=lambda: model.penalty(self.network, rows, strength),
            checks=2,
            step_downhill=self.soap,
            to_beat=before,
        )
        self.history: History = self.history.then(history) if np.isfinite(before[0]) else history
        self.best, self.steps_left = self.history.valid.min(0), self.steps_left - steps
        return float(np.mean(before - history.valid.min(0)))
