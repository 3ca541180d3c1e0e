from . import characteristics, datasets, experiments, models, plots, portfolios, study
from ._support.errors import InputError
from .characteristics import TEXTBOOK, check_characteristic
from .course.home import course_file
from .course.page import explore, quiz, review, say, source, table
from .course.recordings import recorded
from .course.report.formats import latex_table
from .course.tables import literal, table_html
from .course.terminal import fit_by_command
from .course.workbook.answers import Answer
from .course.workbook.claims import claim
from .course.workbook.exercises import check
from .datasets import Prices, course_prices, french_portfolios, load_prices, treasury_yields
from .datasets.course_data import uses_sample
from .datasets.examples import horseshoe, running_example
from .experiments.calibration import rejection_rates
from .experiments.error_sums import error_sums, paired_tests
from .experiments.montecarlo import monte_carlo, summarise
from .experiments.portraits import Portrait, factor_portrait, loading_curves, stock_map
from .experiments.published import PAPER_RESULTS, TABLE_SIX, table_six
from .experiments.recordings import other_loadings
from .experiments.rejections import size_and_power
from .experiments.risk import risk_sources
from .forecasts import FORECASTERS, forecast, lagged
from .hypotheses.alphas import GRS, Alphas, grs_test, time_series_alphas
from .hypotheses.comparison import (
    Comparison,
    compare_errors,
    compare_fits,
    compare_sharpe_ratios,
    with_holm,
)
from .hypotheses.factor_count import FactorCount, bai_ng
from .hypotheses.instruments import InstrumentTest, ipca_characteristic_test, ipca_intercept_test
from .hypotheses.premia import Premia, fama_macbeth
from .hypotheses.spanning import Spanning, spanning_test
from .inference import bootstrap_interval, hac_mean, holm
from .metrics import held_out_r2, importance, r2, rank_ic, reconstruct_held_out, total_r2
from .models.autoencoder import Autoencoder
from .models.base import Model, combine, reconstruct
from .models.cae import ConditionalAutoencoder
from .models.catalogue import make_model
from .models.checks import check_model
from .models.fama_french import FamaFrench
from .models.guards import ConvergenceWarning, NotFittedError
from .models.ipca import IPCA
from .models.pca import PCA, Market
from .models.projected import ProjectedAutoencoder
from .models.pure import Ridge
from .models.rppca import RPPCA, risk_premium_directions
from .models.sdf import AdversarialSDF, LinearSDF
from .models.trees import BoostedTrees
from .panels import Panel
from .plots import show
from .plots.diagrams import Box, diagram
from .plots.gaps import gap_chart
from .plots.paper import alpha_chart, importance_chart
from .plots.results import forecast_chart, portfolio_chart, r2_chart
from .plots.risk import path_chart, race_chart, shares_chart
from .portfolios import long_short, sharpe_interval, sharpe_ratio, tangency_weights
from .portfolios.risk import (
    ESTIMATORS,
    Covariance,
    History,
    factor_covariance,
    ledoit_wolf,
    model_covariance,
    nonlinear_shrinkage,
    read_holdings,
    risk_outlook,
    risk_race,
)
from .research_market import simulate_research
from .simulate import nonlinear_loadings, simulate_dense, simulate_market, simulate_paper
from .storage import Fitted
from .study import Settings, Study, ledger, make_splits, run_study, verdicts
from .study.fits import condense
from .study.pairs import compare_models, pairs_verdict
from .study.paper import Paper
from .study.verdicts import interval, label, listed, signed
from .universe import load_panel, make_panel
