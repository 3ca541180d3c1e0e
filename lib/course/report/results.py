"""A study as `results.json`."""

import json
from typing import Any

from ...storage import FORMAT, MARK
from ...study import Study
from ...study.results import ForecastScore, columns
from ...study.verdicts import UNRANKED


def results_json(study: Study, recipe: dict[str, Any]) -> str:
    """Strict JSON. `recipe` says how the panel was made, and joins the study's own settings."""
    settings = dict(vars(study.settings))
    settings["factors"] = settings.pop("n_factors")
    settings["splits"] = [
        {name: [str(part.dates[0]), str(part.dates[-1])] for name, part in split._asdict().items()}
        for split in study.splits
    ]
    models = {
        name: columns("total_r2", result.total_r2)
        | columns("held_out_r2", result.held_out_r2)
        | {"train_seconds": result.predictions.train_seconds}
        | {"forecasters": {kind: _scores(score) for kind, score in result.forecasters.items()}}
        for name, result in study.results.items()
    }
    record = {"format": FORMAT, "settings": recipe | settings | {"mark": MARK}, "models": models}
    return json.dumps(record, indent=2, allow_nan=False) + "\n"


def _scores(score: ForecastScore) -> dict[str, Any]:
    return score.row() | ({} if score.ic else {"ic_undefined": f"{UNRANKED}."})
