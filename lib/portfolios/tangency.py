"""The mix of assets with the best Sharpe ratio."""

import numpy as np


def tangency_weights(factors: np.ndarray) -> np.ndarray:
    """The mix of factors with the best Sharpe ratio in this sample, up to scale."""
    covariance = np.atleast_2d(np.cov(factors, rowvar=False))
    return np.linalg.lstsq(covariance, factors.mean(0))[0]
