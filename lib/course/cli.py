"""The `latentbook` command: one subcommand for each module in `commands`."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

from .._support.errors import InputError
from . import commands
from .flags import as_flags


def make_parser() -> argparse.ArgumentParser:
    """Collect each command's docstring, `add_arguments` and `run`."""
    parser = argparse.ArgumentParser(
        prog="latentbook", description="Latent Factors: the course and its models."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name.startswith("_"):
            continue
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        subparser = subparsers.add_parser(
            found.name, help=command.__doc__, description=command.__doc__
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake is one message and exit code 2."""
    args = make_parser().parse_args(argv)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"latentbook: {as_flags(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("latentbook: interrupted", file=sys.stderr)
        return 130
    return 0
