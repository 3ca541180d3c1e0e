"""Rerun the long experiments whose results the book shows as recorded."""

from argparse import ArgumentParser, Namespace
from functools import cache
from pathlib import Path

from ..._support.errors import InputError
from ._running import add_parallel_arguments


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "experiments",
        nargs="*",
        help="textbook, league, richer, rolling, portraits, montecarlo, calibration, rejections, "
        "paper or risk (default: all)",
    )
    parser.add_argument("--data", default="sp500", help="the 500 stocks: sp500, or a copy's path")
    parser.add_argument("--out", type=Path, default=Path("figures"), help="default: figures")
    add_parallel_arguments(parser, cluster=False)


def run(args: Namespace) -> None:
    """Run each experiment, and write its tables."""
    from ...datasets import load_prices
    from ...experiments.recordings import EXPERIMENTS

    if unknown := set(args.experiments) - EXPERIMENTS.keys():
        raise InputError(f"No experiment {min(unknown)!r}. Choose from {', '.join(EXPERIMENTS)}.")
    args.out.mkdir(parents=True, exist_ok=True)
    data = cache(lambda: load_prices(args.data))
    for experiment in args.experiments or EXPERIMENTS:
        for name, table in EXPERIMENTS[experiment](data, args.jobs).items():
            table.write_csv(args.out / f"{name}.csv", float_precision=6)
            print(f"Recorded {args.out / name}.csv")
