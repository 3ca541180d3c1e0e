"""What trading would have earned: sorts on a forecast, tangency weights and Sharpe ratios."""

from .sharpe import sharpe_interval, sharpe_ratio
from .sorts import COST, Portfolio, long_short
from .tangency import tangency_weights

__all__ = ["COST", "Portfolio", "long_short", "sharpe_interval", "sharpe_ratio", "tangency_weights"]
