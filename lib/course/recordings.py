"""Reading the results that `latentbook record` saves."""

import polars as pl

from .home import course_file


def recorded(name: str) -> pl.DataFrame:
    """The table that `latentbook record` saved as `figures/<name>.csv`, such as `"league"`."""
    path = course_file(f"figures/{name}.csv")
    return pl.read_csv(path, glob=False, infer_schema_length=None, try_parse_dates=True)
