"""Models by name. A new model needs one line in `MODELS` to reach every command."""

import importlib
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from .._support.errors import InputError

if TYPE_CHECKING:
    from .base import Model

# name: (module, class, settings). Importing on demand keeps torch away from linear models.
MODELS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "market": ("pca", "Market", {}),
    "pca": ("pca", "PCA", {}),
    "rppca": ("rppca", "RPPCA", {}),
    "ipca": ("ipca", "IPCA", {}),
    "ca0": ("cae", "ConditionalAutoencoder", {"hidden": ()}),
    "ca1": ("cae", "ConditionalAutoencoder", {"hidden": (32,)}),
    "ca2": ("cae", "ConditionalAutoencoder", {"hidden": (32, 16)}),
    "ca3": ("cae", "ConditionalAutoencoder", {"hidden": (32, 16, 8)}),
    "projected": ("projected", "ProjectedAutoencoder", {}),
}


def make_model(name: str, **settings: Any) -> "Model":
    """An unfitted model. Those `settings` that it has no use for, such as a seed, are ignored."""
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    module, class_name, preset = MODELS[name]
    kind = getattr(importlib.import_module(f".{module}", __package__), class_name)
    wanted = {field.name for field in fields(kind)} & settings.keys()
    return kind(**preset | {key: settings[key] for key in wanted})
