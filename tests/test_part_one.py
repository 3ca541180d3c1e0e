"""The numbers of Part I against scikit-learn and SciPy, and the plain autoencoder against PCA."""

import runpy
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
from pytest import approx
from scipy import linalg, signal, stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from lib import InputError
from lib.datasets.examples import horseshoe, running_example
from lib.models.autoencoder import Autoencoder
from lib.plots.diagrams import Box, diagram

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def run_chapter(name):
    """The variables that a chapter leaves behind."""
    with chdir(NOTEBOOKS):
        return SimpleNamespace(**runpy.run_path(f"{name}.py"))


@pytest.fixture(scope="module")
def pca_page():
    return run_chapter("02_principal_components")


@pytest.fixture(scope="module")
def dividend_page():
    return run_chapter("05_dividend_model")


def test_running_example_singular_values_and_ratios(pca_page):
    pca = PCA().fit(running_example()[0])
    assert pca_page.sigma == approx(pca.singular_values_)
    assert pca_page.sigma == approx([24.644, 0.8199, 0.6185], abs=5e-5)
    assert pca_page.ratios == approx(pca.explained_variance_ratio_)
    assert pca_page.ratios == approx([0.9983, 0.0011, 0.0006], abs=5e-5)


def test_running_example_correlations(pca_page):
    X, F, _ = running_example()
    expected = stats.pearsonr(PCA(2).fit_transform(X), F).statistic
    assert pca_page.recovery(X, F) == approx(expected)
    assert expected == approx([0.99933, -0.47908], abs=5e-6)


def test_second_factor_lies_under_the_noise(pca_page):
    noiseless, F, B = running_example(noise=0)
    assert pca_page.strength == approx(linalg.svdvals(B))
    assert pca_page.strength[1] == approx(0.061, abs=5e-4)
    assert abs(pca_page.recovery(noiseless, F)[1]) == approx(0.9995, abs=5e-5)


def test_ceiling_is_what_a_supervised_regression_reaches(pca_page):
    rng = np.random.default_rng(0)
    F = rng.standard_normal((400_000, 2))
    X = F @ running_example()[2].T + 0.1 * rng.standard_normal((len(F), 3))
    r_squared = LinearRegression().fit(X, F[:, 1]).score(X, F[:, 1])
    assert pca_page.ceiling[1] == approx(np.sqrt(r_squared), abs=0.004)
    assert pca_page.ceiling[1] == approx(0.523, abs=5e-4)


def test_dividends_and_value_match_a_simulated_system(dividend_page):
    page = dividend_page
    system = (page.A, np.zeros((2, 1)), page.G[None], np.zeros((1, 1)), 1)
    years, paid, _ = signal.dlsim(system, np.zeros(3000), x0=page.y0)
    assert page.total == approx(paid[:11, 0])
    assert page.total[10] == approx(36.955, abs=5e-4)
    assert page.value == approx(0.9**years @ paid[:, 0])
    assert page.value == approx(1424.5, abs=0.05)


def test_dividend_factor_is_the_left_eigenvector(dividend_page):
    page = dividend_page
    eigenvalues, left, right = linalg.eig(page.A, left=True)
    top = eigenvalues.real.argmax()
    projector = np.outer(right[:, top], left[:, top]) / (left[:, top] @ right[:, top])
    assert np.outer(page.q1, page.w1) == approx(projector)
    assert page.eigenvalues == approx([1.1, 0], abs=1e-7)
    assert page.f[1:] / page.f[:-1] == approx(1.1)
    assert linalg.norm(page.residuals[1:]) == approx(2.35e-10, abs=5e-13)
    assert linalg.norm(page.residuals) == approx(0.0885, abs=5e-5)


def test_chapters_without_networks_never_load_torch():
    scripts = list(NOTEBOOKS.glob("0[1235]_*.py"))
    assert len(scripts) == 4
    lines = [line for path in scripts for line in path.read_text(encoding="utf-8").splitlines()]
    imports = [line for line in lines if line.startswith(("import ", "from "))]
    program = "\n".join([*imports, "import sys", "assert 'torch' not in sys.modules"])
    subprocess.run([sys.executable, "-c", program], check=True)


def reconstruction_error(X, rebuilt):
    return np.sum((X - rebuilt) ** 2, axis=1).mean()


@pytest.mark.parametrize(("factors", "units"), [(1, 1.0), (2, 1e-6), (3, 1e6)])
def test_linear_autoencoder_finds_the_subspace_of_pca(factors, units):
    rng = np.random.default_rng(factors)
    signal_part = rng.standard_normal((300, factors)) @ rng.standard_normal((factors, 8))
    X = units * (50 + signal_part + 0.5 * rng.standard_normal((300, 8)))
    model, pca = Autoencoder(8, factors), PCA(factors).fit(X)
    model.fit(X, X)
    loadings = model.decode(np.eye(factors)) - model.decode(np.zeros((1, factors)))
    assert np.degrees(linalg.subspace_angles(loadings.T, pca.components_.T)).max() < 0.5
    least = reconstruction_error(X, pca.inverse_transform(pca.transform(X)))
    assert reconstruction_error(X, model.decode(model.encode(X))) / least == approx(1, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_nonlinear_autoencoder_beats_pca_on_held_out_curved_data(seed):
    (train, _), (valid, _), (test, f) = (horseshoe(200, 10 * seed + part) for part in range(3))
    model, pca = Autoencoder(2, 1, [16, 16], seed), PCA(1).fit(train)
    model.fit(train, valid)
    linear = reconstruction_error(test, pca.inverse_transform(pca.transform(test)))
    assert reconstruction_error(test, model.decode(model.encode(test))) < linear / 10
    assert abs(stats.spearmanr(model.encode(test)[:, 0], f).statistic) > 0.99


def test_seed_fixes_the_weights_and_spares_the_global_generator():
    X, state = horseshoe(5, seed=0)[0], torch.get_rng_state()
    first, again, other = (Autoencoder(2, 1, [4], seed).encode(X) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("train", "cause"),
    [
        (np.eye(3), "rows of 2 columns"),
        (np.empty((0, 2)), "one or more rows"),
        ([[1, np.nan], [2, 3]], "missing or infinite"),
        (np.full((5, 2), 0.1), "all the same"),
    ],
)
def test_autoencoder_refuses_bad_data(train, cause):
    with pytest.raises(InputError, match=cause):
        Autoencoder(2, 1).fit(train, np.eye(2))


def test_autoencoder_refuses_an_empty_layer():
    with pytest.raises(InputError, match="at least one unit"):
        Autoencoder(2, 0)


def test_diagram_fits_its_boxes_and_stops_arrows_at_their_edges():
    figure = diagram({"a": Box("a", 0, width=1), "b": Box("b", 3, width=1)}, [("a", "b")])
    assert figure.get_size_inches() == approx([4.2, 1.0])
    arrow = figure.axes[0].patches[-1].get_path().vertices[:-1, 0]
    assert 0.5 < arrow.min() < 0.6 and 2.4 < arrow.max() < 2.5
    plt.close(figure)
