from . import autoencoder, cae, ipca, nn, pca, projected, rppca, sdf
from .autoencoder import Autoencoder
from .base import Model
from .cae import ConditionalAutoencoder
from .catalogue import MODELS, make_model
from .checks import CheckFailed, check_model
from .guards import ConvergenceWarning, NotFittedError
from .ipca import IPCA
from .pca import PCA, Market
from .projected import ProjectedAutoencoder
from .rppca import RPPCA
from .sdf import AdversarialSDF, LinearSDF
