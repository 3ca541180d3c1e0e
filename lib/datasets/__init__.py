"""From a file, a frame or the course's own data to `Prices`."""

from .course_data import course_prices, french_portfolios, load_prices, treasury_yields
from .prices import Prices

__all__ = ["Prices", "course_prices", "french_portfolios", "load_prices", "treasury_yields"]
