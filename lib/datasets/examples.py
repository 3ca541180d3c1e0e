"""Small simulated data sets whose factors are known, for Part I."""

import numpy as np


def running_example(noise: float = 0.1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three features of 50 firms, made from two factors. Returns X, F and B."""
    rng = np.random.RandomState(77)  # the legacy generator, whose draws never change
    F = rng.standard_normal((50, 2))
    B = np.array([[1.0, 0.05], [2.0, 0.0], [3.0, 0.1]])
    X = F @ B.T + noise * rng.standard_normal((50, 3))
    return X, F, B


def horseshoe(points: int, seed: int, noise: float = 0.08) -> tuple[np.ndarray, np.ndarray]:
    """Two features that lie along an arc, placed by one factor: the angle. Returns X and f."""
    rng = np.random.default_rng(seed)
    f = rng.uniform(-2, 2, points)
    X = np.column_stack([np.sin(f), np.cos(f)]) + noise * rng.standard_normal((points, 2))
    return X, f
