"""Score models on the simulated markets of Gu, Kelly and Xiu."""

import json
from argparse import ArgumentParser, Namespace

from ._running import add_parallel_arguments, names


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--design", choices=["linear", "nonlinear"], default="nonlinear")
    parser.add_argument("--factors", type=int, default=3, metavar="K", help="default: 3")
    parser.add_argument("--repetitions", type=int, default=20, metavar="R", help="default: 20")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    parser.add_argument(
        "--models",
        type=names,
        default="pca,ipca,ca1,projected",
        metavar="A,B",
        help="default: %(default)s; see docs/library.md for variants such as ca1_fed",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with R² as fractions")
    add_parallel_arguments(parser)


def run(args: Namespace) -> None:
    """Run the repetitions, and print their means beside the paper's."""
    from ...experiments.montecarlo import SCORES, monte_carlo, summarise
    from ...experiments.published import table_six

    runs = monte_carlo(
        args.design,
        args.models,
        args.factors,
        args.repetitions,
        args.seed,
        jobs=args.jobs,
        cluster=args.cluster,
        progress=True,
        resume=True,
    )
    rows = {row.pop("model"): row for row in summarise(runs).to_dicts()}
    if args.json:
        print(json.dumps({"models": rows}, indent=2))
        return
    print(f"Test R2 in percent (standard error): {args.design} design, K = {args.factors}")
    print(f"{'':12}{'total':>16}{'held out':>16}{'predictive':>16}{'paper: total':>16}  predictive")
    for name, row in rows.items():
        ours = "".join(f"{percent(row[score], row[f'{score}_se']):>16}" for score in SCORES)
        paper = table_six(args.design, name) if args.factors == 3 else None
        print(
            f"{name:12}{ours}"
            + (f"{paper[0]:16.1%}{paper[1]:12.2%}".replace("%", " ") if paper else "")
        )


def percent(mean: float, error: float | None) -> str:
    """A mean with its standard error, which one repetition does not have."""
    return f"{100 * mean:.2f}" + ("" if error is None else f" ({100 * error:.2f})")
