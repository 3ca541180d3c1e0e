"""Reward for risk, and how sure we can be of it."""

import numpy as np

from ..inference import hac_mean


def sharpe_ratio(returns: np.ndarray, periods_per_year: int) -> float:
    """The annualised mean over the standard deviation."""
    return float(np.nanmean(returns) / np.nanstd(returns, ddof=1) * np.sqrt(periods_per_year))


def sharpe_interval(returns: np.ndarray, periods_per_year: int) -> tuple[float, float]:
    """The mean's 95% HAC interval on the Sharpe ratio's scale, taking the volatility as known."""
    mean, scale = hac_mean(returns), np.sqrt(periods_per_year) / np.nanstd(returns, ddof=1)
    return float(mean.low * scale), float(mean.high * scale)
