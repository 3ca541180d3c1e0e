"""The one training loop, shared by every network in the course."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from ..._support.errors import InputError


@dataclass(frozen=True)
class History:
    """Losses at each validation check: a row a check and, for an ensemble, a column a member."""

    steps: np.ndarray
    train: np.ndarray  # mean over the batches since the last check, without the penalty
    valid: np.ndarray

    def then(self, later: "History") -> "History":
        """This history, continued by a `later` one."""
        return History(
            np.concatenate([self.steps, self.steps[-1] + later.steps]),
            np.concatenate([self.train, later.train]),
            np.concatenate([self.valid, later.valid]),
        )


@contextmanager
def small_batch_mode() -> Iterator[None]:
    """Use one thread, and round the slow, subnormal floats that penalties breed to zero.

    Our batches are too small to share out, and one thread gives one answer on any number of cores.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)


@small_batch_mode()
def train(
    network: nn.Module,
    batch_loss: Callable[[], Tensor],
    valid_loss: Callable[[], Tensor],
    *,
    steps: int,
    learning_rate: float,
    penalty: Callable[[], Tensor] | None = None,
    checks: int = 10,
    step_downhill: Callable[[Tensor, float], None] | None = None,
    to_beat: np.ndarray | float = math.inf,
) -> History:
    """Minimise `batch_loss`, and leave `network` in its best state on `valid_loss`.

    A loss is a scalar, or one number a member if every parameter's first axis counts the members
    of an ensemble. Each member then keeps its own best state, which is its present one if it never
    gets under `to_beat`. Steps are Adam's, unless `step_downhill` takes them.
    """
    if steps < 1 or not learning_rate > 0:
        raise InputError("Training needs `steps` of 1 or more, and a `learning_rate` above 0.")
    step_downhill = step_downhill or optimiser(network)
    best = {name: value.clone() for name, value in network.state_dict().items()}
    best_loss = torch.as_tensor(to_beat, device=next(network.parameters()).device)
    check_at = np.unique(np.linspace(0, steps, checks + 1).round().astype(int))
    train_losses, valid_losses = [], []
    for first, last in zip(check_at[:-1], check_at[1:], strict=True):
        network.train()
        recent = []
        for step in range(first, last):
            loss = batch_loss()
            objective = loss.sum() + (penalty().sum() if penalty else 0)
            step_downhill(objective, learning_rate * one_cycle(step / steps))
            recent.append(loss.detach())
        network.eval()
        with torch.no_grad():
            train_loss, loss = torch.stack(recent).mean(0), valid_loss()
        if not (train_loss + loss).isfinite().all():
            raise InputError(
                f"The loss is not finite by step {last}. Look for infinite or missing values "
                "in the data, or lower the learning rate."
            )
        improved, best_loss = loss < best_loss, torch.where(loss < best_loss, loss, best_loss)
        for name, value in network.state_dict().items():
            keep = improved.view(improved.shape + (1,) * (value.ndim - improved.ndim))
            best[name] = torch.where(keep, value, best[name])
        train_losses.append(train_loss.cpu().numpy())
        valid_losses.append(loss.cpu().numpy())
    network.load_state_dict(best)
    return History(check_at[1:], np.array(train_losses), np.array(valid_losses))


def one_cycle(progress: float) -> float:
    """The share of the peak learning rate: up over the first tenth of training, then down to 0."""
    return min(0.1 + 9 * progress, (1 - progress) / 0.9)


def optimiser(network: nn.Module) -> Callable[[Tensor, float], None]:
    """Return `step(loss, learning_rate)`, which moves `network` one Adam step down `loss`.

    This calls torch's functional Adam, because making a `torch.optim.Adam` imports the compiler,
    which takes longer than most of our fits.
    """
    weights: list[Tensor] = list(network.parameters())
    means, squares = ([torch.zeros_like(w) for w in weights] for _ in range(2))
    counts = [w.new_zeros(()) for w in weights]

    def step(loss: Tensor, learning_rate: float) -> None:
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, weights)]
        with torch.no_grad():
            adam(
                weights, gradients, means, squares, [], counts,
                lr=learning_rate, beta1=0.9, beta2=0.99, eps=1e-8,
                weight_decay=0.0, amsgrad=False, maximize=False, fused=True,
            )  # fmt: skip

    return step
