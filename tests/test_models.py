"""The models against other packages, against each other and against a known truth."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA as ScikitPCA

from benchmarks.peers import ipca_package
from lib import ConvergenceWarning, InputError, simulate_dense
from lib.forecasts import forecast
from lib.metrics import held_out_r2, importance, total_r2
from lib.models.base import reconstruct
from lib.models.cae import ConditionalAutoencoder, ConditionalNetwork
from lib.models.catalogue import MODELS, make_model
from lib.models.ipca import IPCA
from lib.models.nn.ensembles import Rounds
from lib.models.nn.layers import BatchNorm, Linear
from lib.models.nn.soap import Soap
from lib.models.nn.trainer import optimiser, train
from lib.models.pca import PCA
from lib.models.projected import ProjectedAutoencoder
from lib.models.rppca import RPPCA, risk_premium_directions
from lib.simulate import linear_loadings, nonlinear_loadings, simulate_market, simulate_paper

pytestmark = pytest.mark.filterwarnings("ignore:.*all of its 20 `steps`")
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def thirds(panel):
    n = len(panel.dates) // 3
    return panel[:n], panel[n : 2 * n], panel[2 * n :]


def quick(name, split, **settings):
    if hasattr(make_model(name), "steps"):
        settings |= {"steps": 20, "members": 2}
    return make_model(name, **settings).fit(*split[:2])


@pytest.fixture(scope="module")
def small():
    return simulate_market(40, 120, exit_rate=0.005).panel


@pytest.fixture(scope="module")
def balanced():
    return simulate_market(30, 200, exit_rate=0, premia=(0.002, 0, 0.001)).panel


@pytest.fixture(scope="module", params=DEVICES)
def curved(request):
    market = simulate_market(200, 600)
    split = thirds(market.panel)
    return market.truth, split, ConditionalAutoencoder(device=request.param).fit(*split[:2])


def test_pca_is_scikit_learns(balanced):
    ours = PCA(3).fit(balanced).loadings(balanced[:1])
    theirs = ScikitPCA(3).fit(balanced.returns.reshape(200, 30)).components_.T
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-8)


def test_rppca_is_pca_at_gamma_minus_one(balanced):
    models = PCA(3), RPPCA(3, gammas=(-1,))
    np.testing.assert_allclose(*(m.fit(*thirds(balanced)[:2]).loadings(balanced) for m in models))


@pytest.mark.parametrize(("premium", "best"), [(0.004, 20), (-0.004, -1)])
def test_rppca_chooses_the_gamma_that_pays_on_the_validation_dates(premium, best):
    """A weak factor pays well in training. Only a high γ holds it, for better or for worse."""
    panel, rng = simulate_market(30, 600, exit_rate=0).panel, np.random.default_rng(0)
    strong, weak = np.ones(30), np.resize([1, -1], 30)
    means = np.repeat([0.004, premium], 300)
    returns = np.outer(rng.normal(0.001, 0.01, 600), strong) + np.outer(means, weak)
    panel = replace(panel, returns=(returns + rng.normal(0, 0.01, (600, 30))).ravel())
    for gammas in (-1, 20), (20, -1):
        assert RPPCA(1, gammas).fit(panel[:300], panel[300:]).learned["gamma"] == best


def test_rppca_finds_the_stated_eigenvectors(balanced):
    returns = balanced.returns.reshape(200, 30)
    matrix = returns.T @ returns / 200 + 10 * np.outer(returns.mean(0), returns.mean(0))
    expected = np.linalg.eigh(matrix).eigenvectors[:, :-4:-1]
    np.testing.assert_allclose(
        abs(risk_premium_directions(returns, 3, 10)), abs(expected), atol=1e-8
    )


def test_ipca_spans_what_the_ipca_package_does(small):
    ours = IPCA(2).fit(small).gamma
    assert subspace_angles(ours, ipca_package(small, 2)()).max() < 1e-4


def test_ipca_recovers_gamma_and_is_identified():
    panel = simulate_market(200, 200, loadings=linear_loadings).panel
    model = IPCA(3).fit(panel)
    factors = model.factors(panel)
    moments = factors.T @ factors
    assert subspace_angles(model.gamma, np.eye(6, 3)).max() < 0.1
    np.testing.assert_allclose(model.gamma.T @ model.gamma, np.eye(3), atol=1e-10)
    np.testing.assert_allclose(moments, np.diag(np.sort(moments.diagonal())[::-1]), atol=1e-10)
    assert (factors.mean(0) >= 0).all()


def test_ca0_is_ipca_when_zz_is_constant():
    market = simulate_market(100, 600, loadings=linear_loadings, exit_rate=0, noise=0.005)
    panel, rng = market.panel, np.random.default_rng(0)
    z = np.concatenate([rng.permutation(panel.z[:100]) for _ in panel.dates])
    panel = replace(panel, z=z)
    panel = replace(panel, returns=reconstruct(market.truth, panel) + rng.normal(0, 0.005, len(z)))
    models = IPCA(3), ConditionalAutoencoder(hidden=(), l1=0, sparsity=0, batch_stocks=100)
    ipca, ca0 = (reconstruct(model.fit(panel[:500], panel[500:]), panel) for model in models)
    assert np.sum((ca0 - ipca) ** 2) < 2e-3 * np.sum(ipca**2)


def test_the_network_learns_bends_that_ipca_cannot(curved):
    truth, (training, valid, test), model = curved
    ipca = held_out_r2(IPCA(3).fit(training, valid), test)
    assert ipca < held_out_r2(model, test) < total_r2(truth, test)


def test_only_true_inputs_matter(curved):
    _, split, model = curved
    lost = importance(model, split[2])
    assert min(lost["z1"], lost["z3"]) > 5 * max(abs(lost["z4"]), abs(lost["z5"]))


def test_an_ensemble_is_the_mean_of_its_members_predictions(curved):
    _, (_, _, test), model = curved
    members = [reconstruct(model.member(j), test) for j in range(5)]
    np.testing.assert_allclose(reconstruct(model, test), np.mean(members, 0), atol=1e-7)
    assert not np.allclose(members[0], members[1], atol=1e-5)


@pytest.mark.parametrize("device", DEVICES)
def test_projected_comes_near_the_truth_in_the_nonlinear_design(device):
    market = simulate_paper(nonlinear_loadings)
    training, valid, test = thirds(market.panel)
    model = ProjectedAutoencoder(device=device).fit(training, valid)
    assert total_r2(model, test) > total_r2(market.truth, test) - 0.02
    assert model.kept[:3].all() and model.kept.sum() < 8


def test_projected_can_keep_everything_and_widens_to_match():
    split = thirds(simulate_market(30, 60, characteristics=20).panel)
    model = quick("projected", split, select=False)
    assert model.kept.all() and model.learned["betas.0.weight"].shape == (2, 40, 20)
    narrow = quick("projected", split, select=False, hidden=(4,))
    assert narrow.learned["betas.0.weight"].shape == (2, 4, 20)


@pytest.mark.parametrize(
    ("gains", "strengths"),
    [
        ([0.02, 0.01, 0.001], [1, 1 / 6, 1 / 36, 1 / 216]),  # easing pays, until it does not
        ([-0.02, 0.01, 0.001], [1, 1 / 6, 4, 16]),  # it overfits, and more penalty pays
        ([0.001, 0.001], [1, 1 / 6, 4]),
    ],
)
def test_the_validation_gains_steer_the_rounds(gains, strengths, small, monkeypatch):
    tried, gains, run = [], iter([np.inf, *gains]), Rounds.run

    def scripted(self, length, strength):
        tried.append(strength)
        run(self, 2, strength)
        return next(gains)

    monkeypatch.setattr(Rounds, "run", scripted)
    ConditionalAutoencoder().fit(*thirds(small)[:2])
    assert tried == pytest.approx(strengths)


def test_where_every_input_matters_the_chosen_penalties_beat_the_first_ones():
    models = ConditionalAutoencoder(2, members=2), ConditionalAutoencoder(2, members=2, sparsity=8)
    panels = (simulate_dense(300, 240, 24, 2, seed=seed).panel for seed in range(3))
    scores = [[total_r2(m.fit(p[:160], p[160:200]), p[200:]) for m in models] for p in panels]
    chosen, fixed = np.mean(scores, axis=0)
    assert chosen > fixed + 0.003


def test_focused_units_find_the_bends_among_many_inputs():
    panel = simulate_dense(300, 180, 32, 2, seed=5).panel
    focused, blurred = (
        ProjectedAutoencoder(2, members=1, select=False, **setting).fit(panel[:120], panel[120:150])
        for setting in ({}, {"focus": 0})
    )
    assert held_out_r2(focused, panel[150:]) > held_out_r2(blurred, panel[150:]) + 0.01


def test_units_start_on_each_input_in_turn_and_cannot_buy_off_their_charge():
    network = ConditionalNetwork(ConditionalAutoencoder().beta_network(20, 1), torch.ones(1, 3, 21))
    weights = network.first_layer.weight.data.zero_()
    network.first_layer.align(torch.tensor([3, 7]))
    assert weights[0, :4, [3, 7]].sign().tolist() == [[1, 0], [0, 1], [-1, 0], [0, -1]]
    assert network.blur().item() == pytest.approx(32**0.5)
    weights[0, 0] = 1  # one unit now reads all 20
    weights[0, 1] *= 1000
    assert network.blur().item() == pytest.approx((31 + 20**0.5) / 32**0.5)


def test_plenty_of_rows_keep_every_characteristic(monkeypatch):
    training, valid, _ = thirds(simulate_market(100, 90, characteristics=12).panel)
    model = ProjectedAutoencoder(members=1)
    assert not model.fit(training, valid).kept.all()
    monkeypatch.setattr("lib.models.projected.PLENTY", len(training.returns) // 12)
    assert model.fit(training, valid).kept.all()


def test_a_round_that_overfits_is_undone():
    training, valid, _ = thirds(simulate_market(30, 60, characteristics=20, exit_rate=0).panel)
    model = ConditionalAutoencoder(members=1).fit(training, valid)
    sizes = np.sqrt(valid.date_sums(valid.winsorised**2) / 30)[valid.day]
    kept = np.mean(((valid.winsorised - reconstruct(model, valid)) / sizes) ** 2)
    assert kept == pytest.approx(model.history.valid.min(), rel=1e-4)
    assert kept < model.history.valid[2:4].min()


def test_steps_are_a_limit_that_warns(small):
    with pytest.warns(ConvergenceWarning, match="all of its 130 `steps`") as caught:
        model = ConditionalAutoencoder(members=1, steps=130, tolerance=1).fit(*thirds(small)[:2])
    assert model.history.steps[-1] == 130 and caught[0].filename == __file__


def test_soap_solves_an_ill_conditioned_regression_that_stalls_adam(monkeypatch):
    monkeypatch.setattr("lib.models.nn.soap.DECAY", 0)  # or it would solve a ridge regression
    rng = np.random.default_rng(0)
    mixing = np.geomspace(1, 0.01, 8)[:, None] * np.linalg.qr(rng.normal(size=(8, 8))).Q
    x = rng.normal(size=(500, 8)) @ mixing
    y = x @ rng.normal(size=(8, 3)) + rng.normal(0, 0.001, (500, 3))
    least = np.linalg.lstsq(np.column_stack([x, np.ones(500)]), y)[1].sum() / y.size
    x, y = torch.tensor(x.T).float(), torch.tensor(y.T).float()

    def error_after(method):
        layer = Linear(1, 8, 3, torch.Generator().manual_seed(0))

        def loss():
            return (layer(x) - y).square().mean((1, 2))

        step = method(layer)
        return train(
            layer, loss, loss, steps=200, learning_rate=0.1, step_downhill=step
        ).valid.min()

    assert error_after(Soap) < 1.2 * least < error_after(optimiser) / 5


@pytest.mark.parametrize("name", MODELS)
def test_changing_the_future_leaves_forecasts_alone(name, small):
    noise = np.random.default_rng(0).normal(0, 0.05, len(small.day))
    changed = replace(small, returns=small.returns + noise * (small.day >= 100))
    one, other = (forecast(quick(name, s), *s) for s in (thirds(small), thirds(changed)))
    up_to = thirds(small)[2].day <= 20  # a date's forecast cannot use even its own returns
    for kind in one:
        np.testing.assert_array_equal(one[kind][up_to], other[kind][up_to])
        assert not np.allclose(one[kind][~up_to], other[kind][~up_to])


def test_a_seed_fixes_the_fit(small):
    split = thirds(small)
    a, b, c = (reconstruct(quick("ca1", split, seed=seed), split[2]) for seed in (1, 1, 2))
    np.testing.assert_array_equal(a, b)
    assert not np.allclose(a, c)


@pytest.mark.parametrize("name", ["ipca", "ca1"])
def test_more_factors_than_instruments_are_refused(name, small):
    with pytest.raises(InputError, match="7 factors to 6 instruments"):
        quick(name, thirds(small), n_factors=7)


def test_pure_noise_scores_k_over_n_unless_stocks_are_held_out():
    training, valid, test = thirds(simulate_market(50, 900, volatilities=(0, 0, 0)).panel)
    model = IPCA(5).fit(training, valid)
    assert total_r2(model, test) == pytest.approx(5 / 50, abs=0.015)
    assert held_out_r2(model, test) < 0


def test_batch_norm_survives_a_date_with_one_row(small):
    lonely = (small.day == 39) & (np.arange(len(small.day)) > small.starts[39])
    split = thirds(replace(small, returns=np.where(lonely, np.nan, small.returns)))
    assert np.isfinite(reconstruct(quick("ca2", split, batch_norm=True), split[2])).all()


def test_batch_norm_is_torchs_for_each_member():
    rows = torch.randn(2, 3, 50, generator=torch.Generator().manual_seed(0)) * 3 + 1
    ours, theirs = BatchNorm(2, 3), torch.nn.BatchNorm1d(3)
    torch.testing.assert_close(ours(rows)[1].T, theirs(rows[1].T))
    torch.testing.assert_close(ours.variance[1], theirs.running_var)


def test_l1_takes_in_the_factor_network_and_spares_batch_norm_scales():
    model = ConditionalAutoencoder(batch_norm=True)
    network = ConditionalNetwork(model.beta_network(5, 5), torch.ones(5, 3, 6))
    network.absolute_weights().sum().backward()
    reached = {name for name, value in network.named_parameters() if value.grad is not None}
    assert reached == {"weight", "betas.0.weight", "betas.3.weight"}


def test_a_non_finite_loss_is_an_error(small):
    z = small.z.copy()
    z[5, 0] = np.nan
    with pytest.raises(InputError, match="not finite"):
        quick("projected", thirds(replace(small, z=z)))


def test_the_optimiser_is_torchs_adam():
    ours, theirs = (torch.nn.ParameterList([torch.ones(3)]) for _ in range(2))
    step, adam = optimiser(ours), torch.optim.Adam(theirs.parameters(), 0.1, (0.9, 0.99))
    for _ in range(5):
        step((ours[0] - torch.arange(3)).square().sum(), 0.1)
        adam.zero_grad()
        (theirs[0] - torch.arange(3)).square().sum().backward()
        adam.step()
    torch.testing.assert_close(ours[0], theirs[0])


def test_each_member_keeps_its_own_best_state():
    weights, wanted = torch.nn.ParameterList([torch.zeros(2)]), torch.tensor([1.0, 3.0])
    train(
        weights,
        lambda: -weights[0],  # training only ever climbs
        lambda: (weights[0] - wanted).square(),
        steps=100,
        learning_rate=0.1,
        checks=100,
    )
    torch.testing.assert_close(weights[0].detach(), wanted, atol=0.06, rtol=0)
