"""Layers that hold a whole ensemble, so that one matrix product serves every member.

Activations have the shape (members, features, rows).
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn


class Linear(nn.Module):
    """One linear layer for each member."""

    def __init__(self, members: int, inputs: int, outputs: int, generator: torch.Generator) -> None:
        super().__init__()
        start = torch.rand(members, outputs, inputs + 1, generator=generator) * 2 - 1
        self.weight = nn.Parameter(start[..., :-1] * (6 / inputs) ** 0.5)  # He's scale for ReLU
        self.bias = nn.Parameter(start[..., -1:] / inputs**0.5)

    def forward(self, rows: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.weight, rows.expand(len(self.weight), -1, -1))

    def align(self, inputs: Tensor) -> None:
        """Deal `inputs` out to the units, one each, with the sign changing on every pass."""
        by_unit = self.weight.data.mul_(0.3).flatten(0, 1)
        turn = torch.arange(len(by_unit))
        by_unit[turn, inputs[turn % len(inputs)]] += 0.5 * (-1) ** (turn // len(inputs))


class BatchNorm(nn.Module):
    """Batch normalisation for each member."""

    mean: Tensor
    variance: Tensor

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.scale = nn.Parameter(torch.ones(members, width))
        self.shift = nn.Parameter(torch.zeros(members, width))
        self.register_buffer("mean", torch.zeros(members, width))
        self.register_buffer("variance", torch.ones(members, width))

    def forward(self, rows: Tensor) -> Tensor:
        flat = (part.view(-1) for part in (self.mean, self.variance, self.scale, self.shift))
        mean, variance, scale, shift = flat
        channels = rows.flatten(0, 1)[None]
        normal = nn.functional.batch_norm(channels, mean, variance, scale, shift, self.training)
        return normal.view_as(rows).clone()


def perceptron(
    members: int,
    widths: Sequence[int],
    generator: torch.Generator,
    batch_norm: bool = False,
    last_scale: float = 1.0,
) -> nn.Sequential:
    """Linear layers of the given widths, inputs first, with a ReLU between each two."""
    layers = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        if len(layers):
            layers.extend([BatchNorm(members, inputs)] * batch_norm + [nn.ReLU(inplace=True)])
        layers.append(Linear(members, inputs, outputs, generator))
    for weights in layers[-1].parameters():
        weights.data *= last_scale
    return layers
