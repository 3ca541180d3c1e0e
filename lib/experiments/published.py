"""Published figures that ours are compared with."""

# Gu, Kelly and Xiu (2021), Table 6 at K = 3: total and predictive R² in percent.
TABLE_SIX = {
    "linear": {
        "pca": (5.5, 0.04),
        "ipca": (40.7, 3.33),
        "ca0": (33.7, 3.17),
        "ca1": (38.1, 3.27),
        "ca2": (36.8, 3.22),
        "ca3": (30.0, 2.89),
    },
    "nonlinear": {
        "pca": (6.0, 0.15),
        "ipca": (11.9, 0.81),
        "ca0": (7.9, 0.77),
        "ca1": (31.8, 2.70),
        "ca2": (30.9, 2.73),
        "ca3": (14.6, 1.32),
    },
}


def table_six(design: str, model: str) -> tuple[float, float] | None:
    """The paper's total and predictive R² as fractions, however a network of ours was fed."""
    percent = TABLE_SIX.get(design, {}).get(model.split("_")[0])
    return (percent[0] / 100, percent[1] / 100) if percent else None
