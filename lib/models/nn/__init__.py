"""What the networks share: layers, ensembles, batches and the one trainer."""

from .ensembles import Network
from .layers import perceptron
from .trainer import optimiser, train

__all__ = ["Network", "optimiser", "perceptron", "train"]
