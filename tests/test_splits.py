"""Which dates train, validate and test, and what a study with refits makes of them."""

import numpy as np
import pandas as pd
import pytest

import lib
from lib import IPCA, InputError, Settings, run_study
from lib.models.base import reconstruct
from lib.study import make_splits

REFITS = Settings(["ipca"], 2, valid_days=200, test_days=1000, refit=True)


def market(dates, frequency="daily"):
    return lib.simulate_market(10, dates, frequency=frequency, exit_rate=0).panel


def lengths(split):
    return [len(part.dates) for part in split]


def test_by_default_the_last_fifth_tests_and_the_15_percent_before_it_validates():
    (split,) = make_splits(market(2000), Settings())
    assert lengths(split) == pytest.approx([1300, 300, 400], abs=2)


@pytest.mark.parametrize(
    "sizes", [[12, 3, 3], [11, 3, 3], [12, 2, 3], [12, 3, 2], [12, 0, 3], [12, 3, 0]]
)
def test_a_split_needs_12_training_dates_and_3_of_each_other_kind(sizes):
    panel = market(sum(sizes), "monthly")
    valid_days, test_days = np.diff(panel.dates[np.cumsum(sizes) - 1]).astype(int).tolist()
    plan = Settings(valid_days=valid_days, test_days=test_days)
    if sizes == [12, 3, 3]:
        assert lengths(*make_splits(panel, plan)) == sizes
    else:
        with pytest.raises(
            InputError, match="{} training, {} validation and {} test".format(*sizes)
        ):
            make_splits(panel, plan)


def test_each_year_training_grows_and_validation_rolls_forward():
    panel = market(1000)
    dates, splits = pd.DatetimeIndex(panel.dates), make_splits(panel, REFITS)
    age = (dates[-1] - dates).days
    for split, opens, closes in zip(splits, [1000, 635, 270], [635, 270, 0], strict=True):
        part = pd.cut(age, [closes, opens, opens + 200, np.inf], right=False, labels=False)
        for ours, code in zip(split, [2, 1, 0], strict=True):
            np.testing.assert_array_equal(ours.dates, panel.dates[part == code])


def test_a_study_with_refits_is_each_years_own_fit_end_to_end():
    panel = market(60, "monthly")
    study = run_study(panel, REFITS)
    ours = study.results["ipca"].predictions
    fits = [(IPCA(2).fit(split.train), split) for split in study.splits]
    np.testing.assert_array_equal(study.test.dates, panel.split(200, 1000)[2].dates)
    np.testing.assert_array_equal(ours.model.gamma, fits[-1][0].gamma)
    fitted = [reconstruct(model, split.test) for model, split in fits]
    np.testing.assert_allclose(ours.fitted, np.concatenate(fitted))
    forecasts = [lib.forecast(model, *split)["ar1"] for model, split in fits]
    np.testing.assert_allclose(ours.forecasts["ar1"], np.concatenate(forecasts))
