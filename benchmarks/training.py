"""Our training time and fit, beside those of the textbook loop and of other packages."""

import sys
import time
from argparse import Namespace
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.linalg import subspace_angles
from threadpoolctl import threadpool_limits

from lib import IPCA, ConditionalAutoencoder, Model, ProjectedAutoencoder, total_r2

from . import panels
from .panels import Track, textbook_split
from .peers import ML4T, ipca_package
from .textbook import Textbook
from .timing import Rows, seconds


def lap(name: str, model: Model, track: Track) -> dict[str, float]:
    """Fit on one thread, to fresh panels so that the model pays for its managed portfolios."""
    train, valid, test = track.split
    with threadpool_limits(1):
        started = time.process_time()
        model.fit(train[:], valid[:])
        spent = time.process_time() - started
    return {f"{name} (CPU s)": spent, f"{name} test R2": total_r2(model, test)}


def race(track: Track, rival: Model, device: str, seed: int = 0) -> dict[str, Any]:
    """CA1 with its default settings, against `rival`."""
    ours = ConditionalAutoencoder(track.n_factors, seed=seed, device=device)
    row = lap("ours", ours, track) | lap("theirs", rival, track)
    about = {"panel": track.name, "training rows": len(track.split.train.returns)}
    return about | row | {"ratio": row["theirs (CPU s)"] / row["ours (CPU s)"]}


def against_textbook(args: Namespace) -> Rows:
    """The textbook's own setting, over three seeds."""
    split = textbook_split(args.data)
    for seed in range(3):
        rival = Textbook(5, seed=seed, device=args.device)
        yield race(Track(f"seed {seed}", split, 5), rival, args.device, seed)


def on_other_inputs(args: Namespace) -> Rows:
    """The textbook loop again, on small, monthly, unbalanced and sparse panels."""
    for track in panels.others(args.data):
        yield race(track, Textbook(track.n_factors, device=args.device), args.device)


def on_dense_markets(args: Namespace) -> Rows:
    """The textbook loop, the projected autoencoder and the truth, where every input matters."""
    for track in panels.dense():
        yield (
            race(track, Textbook(track.n_factors, device=args.device), args.device)
            | lap("projected", ProjectedAutoencoder(track.n_factors, device=args.device), track)
            | {"true test R2": total_r2(track.truth, track.split.test)}
        )


def against_ml4t(args: Namespace) -> Rows:
    """Five members of ml4t-models on five decades, without the penalty that only hurts it."""
    if not find_spec("ml4t"):
        print("Not run: install ml4t-models==0.1.5, which needs Python 3.12.", file=sys.stderr)
        return
    for track in panels.windows(args.data):
        yield race(track, ML4T(penalty=0.0), args.device)


def against_ipca(args: Namespace) -> Rows:
    """IPCA from rows to Γ, after a small fit has compiled the package's kernels."""
    train = textbook_split(args.data).train
    ipca_package(train[:30], 2)()
    for k in (3, 5):
        ours, fit, gammas = IPCA(k), ipca_package(train, k), []
        our_time = seconds(ours.fit, train[:])
        their_time = seconds(lambda fit=fit, gammas=gammas: gammas.append(fit()))
        yield {
            "K": k,
            "ours (s)": our_time,
            "theirs (s)": their_time,
            "ratio": their_time / our_time,
            "largest angle (degrees)": np.degrees(subspace_angles(ours.gamma, gammas[0]).max()),
        }
