"""What the conditional and the projected autoencoder share: an ensemble of beta networks."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor, nn

from ...panels import Panel
from ..base import Model
from .batches import Batch, Sampler
from .layers import perceptron
from .trainer import History, train


class Network(nn.Module):
    """Returns ≈ betas × factors for each member; a subclass says where factors come from."""

    def __init__(self, betas: nn.Sequential) -> None:
        super().__init__()
        self.betas = betas

    @abstractmethod
    def factors(self, batch: Batch, betas: Tensor) -> Tensor:
        """One set of factors a date: (members, K, dates)."""

    def forward(self, batch: Batch) -> Tensor:
        """Each member's mean squared error on a batch."""
        betas = self.betas(batch.z.flatten(1)).unflatten(2, batch.returns.shape)
        fitted = (betas * self.factors(batch, betas)[..., None]).sum(1)
        return (batch.returns - fitted).square().mean((1, 2))

    def input_sizes(self) -> Tensor:
        """The share of each member's first layer that each characteristic takes: (members, P)."""
        sizes = self.get_parameter("betas.0.weight").square().sum(1)
        return (sizes / sizes.sum(1, keepdim=True) + 1e-12).sqrt()

    def mean_absolute_weight(self) -> Tensor:
        """The L1 term. It takes in the factor network, which could otherwise absorb any shrinkage,
        and leaves out biases and batch-norm scales."""
        weights = [w.flatten(1) for name, w in self.named_parameters() if name.endswith("weight")]
        return torch.cat(weights, 1).abs().mean(1)


@dataclass
class NeuralModel(Model):
    """The settings and the training of an ensemble whose loadings are g(z).

    `sparsity` pushes the first layer to use few characteristics, and `l1` shrinks all weights.
    Both fade as the sample grows: `sparsity` is divided by √rows, and `l1` is by default
    10,000/rows, at most 1. Returns are rescaled for training, so no setting depends on their units.
    """

    n_factors: int = 3
    hidden: tuple[int, ...] = (32,)
    members: int = 5
    steps: int = 400
    learning_rate: float = 0.03
    batch_dates: int = 64
    batch_stocks: int = 32
    sparsity: float = 8.0
    l1: float | None = None
    batch_norm: bool = False
    seed: int = 0
    device: str = "cpu"
    history: History = field(init=False, repr=False, compare=False)

    def beta_network(self, inputs: int, members: int) -> nn.Sequential:
        """Fresh beta networks, which start with small loadings."""
        generator = torch.Generator().manual_seed(self.seed)
        widths = (inputs, *self.hidden, self.n_factors)
        return perceptron(members, widths, generator, self.batch_norm, last_scale=0.1)

    def learn(self, network: Network, training: Sampler, validation: Sampler) -> None:
        """Train `network`, and keep each member's best weights on the validation dates."""
        rng, rows = np.random.default_rng(self.seed), len(training.rows)
        held = validation.everything(rng)
        sparsity = self.sparsity / np.sqrt(rows)
        l1 = min(10_000 / rows, 1) if self.l1 is None else self.l1

        def penalty() -> Tensor:
            return sparsity * network.input_sizes().sum(1) + l1 * network.mean_absolute_weight()

        self.history = train(
            network.to(training.device),
            lambda: network(training.draw(self.batch_dates, self.batch_stocks, rng)),
            lambda: network(held),
            steps=self.steps,
            learning_rate=self.learning_rate,
            penalty=penalty,
        )
        self.learned = {name: value.cpu().numpy() for name, value in network.state_dict().items()}

    @torch.no_grad()
    def member_loadings(self, z: np.ndarray) -> np.ndarray:
        """Each member's loadings for rows of characteristics: (rows, members, K)."""
        self.check_fitted()
        network = self.beta_network(z.shape[1], self.members).eval()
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
