"""The guards at every model's door, and the suite of checks that every model passes."""

import pickle
import subprocess
import sys
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pytest

from lib import (
    IPCA,
    PCA,
    AdversarialSDF,
    ConvergenceWarning,
    InputError,
    LinearSDF,
    Model,
    NotFittedError,
    check_model,
    forecast,
    make_model,
    simulate_market,
    total_r2,
)
from lib.models import MODELS, CheckFailed

pytestmark = pytest.mark.filterwarnings("ignore:.*all of its 20 `steps`")
PANEL = simulate_market(30, 90).panel
TRAIN, VALID, TEST = PANEL[:30], PANEL[30:60], PANEL[60:]


@dataclass
class Plain(Model):
    """A user's model, which knows nothing of the guards."""

    n_factors: int = 2

    def fit(self, train, valid):
        self.learned = {"spread": train.z.std(0)}
        return self

    def loadings(self, panel):
        return (panel.z / self.learned["spread"])[:, : self.n_factors]


class Choosy(Plain):
    def fit(self, train, valid):
        return super().fit(replace(valid, notes=()), train)


def brief(name):
    model = make_model(name)
    return replace(model, steps=20, members=2) if hasattr(model, "steps") else model


@pytest.mark.parametrize(
    "model", [*map(brief, MODELS), LinearSDF(), AdversarialSDF(steps=20), Plain()]
)
def test_every_model_passes_the_checks_and_is_left_unfitted(model):
    assert len(check_model(model)) == 9
    assert not hasattr(model, "feature_names_in_")


def broken(learn=lambda train: 0, bend=lambda self, panel: 0, **attributes):
    def fit(self, train, valid):
        self.learned = {"value": np.asarray(learn(train))}
        return self

    def loadings(self, panel):
        return (1 + panel.z[:, 0] + self.learned.get("value", 0).sum() + bend(self, panel))[:, None]

    return type("Broken", (Model,), {"fit": fit, "loadings": loadings} | attributes)()


def keeps_a_secret(self, train, valid):
    self.learned = {"value": np.array(0)}
    self.secret = 1
    return self


def demeaned_factors(self, panel):
    factors = Model.factors(self, panel)
    return factors - np.nanmean(factors)


@pytest.mark.parametrize(
    ("check", "model"),
    [
        ("shapes", broken(loadings=lambda self, panel: panel.z[:, 0])),
        ("shapes", broken(factors=lambda self, panel: np.zeros((len(panel.dates), 2)))),
        ("shapes", broken(fit=lambda self, train, valid: None)),
        ("shapes", broken(learn=lambda train: train.returns.mean())),
        ("determinism", broken(learn=lambda train: np.random.default_rng().random())),
        ("learned_arrays", broken(fit=keeps_a_secret, bend=lambda self, panel: self.secret)),
        ("no_leak", broken(bend=lambda self, panel: panel.returns > 0)),
        ("no_leak", broken(bend=lambda self, panel: panel.z[:, 1] * panel.z[-1, 1])),
        ("no_leak", broken(factors=demeaned_factors)),
        ("row_order", broken(bend=lambda self, panel: np.arange(len(panel.z)) % 2)),
        ("symbol_names", broken(bend=lambda self, panel: panel.stock / 40)),
        ("units", broken(learn=lambda train: np.nanstd(train.returns))),
        ("missing_returns", broken(factors=lambda self, p: p.returns[p.starts[:-1], None])),
        ("guards", broken(reads_characteristics=False)),
        ("guards", broken(learns=False, loadings=lambda self, panel: panel.z)),
    ],
)
def test_a_broken_model_fails_the_check_that_it_breaks(check, model):
    with pytest.raises(CheckFailed, match=f"- {check}: "):
        check_model(model)


@pytest.mark.parametrize("model", [Plain(), *map(make_model, list(MODELS)[1:])])
def test_an_unfitted_model_says_so(model):
    for use in model.loadings, model.factors, lambda panel: total_r2(model, panel):
        with pytest.raises(NotFittedError, match="Call `fit` first"):
            use(TEST)


def test_a_failed_fit_leaves_no_model_behind():
    model = IPCA(2).fit(TRAIN)
    model.n_factors = 9
    with pytest.raises(InputError, match="9 factors"):
        model.fit(TRAIN)
    with pytest.raises(NotFittedError):
        _ = model.gamma


@pytest.mark.parametrize("model", [Plain(), IPCA(), brief("ca1"), LinearSDF()])
@pytest.mark.parametrize(
    ("names", "fault"),
    [("z2 z1 z3 z4 z5", "another order"), ("z1 z2 z3 z4 size", r"lacks \['z5'\] and adds")],
)
def test_other_characteristics_are_refused(model, names, fault):
    model = pickle.loads(pickle.dumps(model.fit(TRAIN, VALID)))
    assert model.feature_names_in_ == TRAIN.names
    for use in model.loadings, model.factors:
        with pytest.raises(InputError, match=fault):
            use(replace(TEST, names=tuple(names.split())))


def test_a_model_that_reads_no_characteristics_accepts_any():
    model = PCA().fit(TRAIN)
    assert total_r2(model, replace(TEST, z=TEST.z[:, :1], names=("a",))) == total_r2(model, TEST)


def test_a_subclass_may_give_its_parent_other_characteristics():
    def squared(panel):
        return replace(panel, z=panel.z[:, :3] ** 2, names=("a", "b", "c"))

    class Squared(IPCA):
        def fit(self, train, valid):
            return super().fit(squared(train), valid)

        def loadings(self, panel):
            return super().loadings(squared(panel))

        def factors(self, panel):
            return super().factors(squared(panel))

    expected = total_r2(IPCA(2).fit(squared(TRAIN)), squared(TEST))
    assert total_r2(Squared(2).fit(TRAIN), TEST) == expected


@pytest.mark.parametrize("model", [Plain(), IPCA(), PCA(), make_model("market")])
def test_valid_is_optional_where_it_is_unused(model):
    expected = total_r2(model.fit(TRAIN, VALID), TEST)
    assert total_r2(model.fit(TRAIN), TEST) == total_r2(model.fit(TRAIN, TRAIN), TEST) == expected


@pytest.mark.parametrize(
    "model", [Choosy(), LinearSDF(), *map(brief, ["rppca", "ca1", "projected"])]
)
@pytest.mark.parametrize(
    ("valid", "fault"),
    [
        (None, "has none"),
        (TEST[:0], "has none"),
        (PANEL[59:], "come after"),
        (TRAIN, "come after"),
        (replace(TEST, names=TEST.names[::-1]), "another order"),
    ],
)
def test_a_model_that_reads_valid_needs_a_later_one(model, valid, fault):
    if fault == "another order" and not model.reads_characteristics:
        assert model.fit(VALID, valid).learned
    else:
        with pytest.raises(InputError, match=fault):
            model.fit(VALID, valid)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("ca1", "steps", 0),
        ("ca1", "steps", 2.5),
        ("ca1", "members", 0),
        ("ca1", "hidden", 32),
        ("projected", "hidden", 32),
        ("ca1", "hidden", (32, 0)),
        ("ca1", "learning_rate", 0),
        ("ca1", "learning_rate", "fast"),
        ("ca1", "seed", -1),
        ("projected", "sparsity", float("nan")),
        ("ca1", "focus", -1),
        ("ipca", "max_iterations", 0),
        ("pca", "n_factors", (1, 2)),
        ("rppca", "gammas", ()),
    ],
)
def test_impossible_settings_are_refused(name, setting, value):
    with pytest.raises(InputError, match=f"`{setting}` is"):
        make_model(name, **{setting: value}).fit(TRAIN, VALID)


def test_a_users_settings_and_training_panel_are_checked_too():
    with pytest.raises(InputError, match="`n_factors` is 0"):
        Plain(0).fit(TRAIN)
    for train in TRAIN[:0], TRAIN.z:
        with pytest.raises(InputError, match="`train` must be a Panel"):
            Plain().fit(train)


@pytest.mark.parametrize(("wrong", "right"), [("lr", "learning_rate"), ("member", "members")])
def test_make_model_suggests_the_setting_that_was_meant(wrong, right):
    with pytest.raises(InputError, match=f"no setting `{wrong}`. Did you mean `{right}`"):
        make_model("ca1", **{wrong: 1})


def test_only_study_wide_settings_may_go_unused():
    assert make_model("market", n_factors=2, seed=1, device="cpu") == make_model("market")
    with pytest.raises(InputError, match="no setting `steps`"):
        make_model("ipca", steps=5)


def test_running_out_of_iterations_warns_the_caller():
    with pytest.warns(ConvergenceWarning, match="max_iterations") as caught:
        IPCA(max_iterations=2).fit(TRAIN)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        IPCA().fit(TRAIN)


def test_linear_models_import_neither_scikit_learn_nor_torch():
    code = (
        "import sys, lib; lib.check_model(lib.IPCA()); print({'sklearn', 'torch'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("panels", [(TEST, TRAIN), (TRAIN, PANEL[29:]), (TEST, TEST[:0], TEST), ()])
def test_forecast_refuses_panels_out_of_order(panels):
    with pytest.raises(InputError, match="in order"):
        forecast(IPCA().fit(TRAIN), *panels)
