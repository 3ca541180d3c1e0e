"""The one plot style, set on import, and the way a figure reaches a page."""

import base64
import io
from html import escape

import matplotlib as mpl
import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import display
from matplotlib.figure import Figure

from .._support.errors import InputError
from .._support.markup import inline_html

# Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#8C8C8C")
INK = "#222832"
DPI = 160
CSS_PIXELS_PER_INCH = 100

mpl.style.use(
    {
        "figure.figsize": (7.2, 3.8),
        "figure.facecolor": "white",
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.h_pad": 0.08,
        "figure.constrained_layout.w_pad": 0.08,
        "figure.titlesize": 12,
        "figure.labelsize": 10.5,
        "font.size": 10.5,
        "text.color": INK,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#7A828E",
        "axes.labelcolor": INK,
        "axes.titlesize": 11,
        "axes.titlelocation": "left",
        "axes.titlepad": 8,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": "#E9ECF0",
        "xtick.color": "#7A828E",
        "ytick.color": "#7A828E",
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.labelsize": 9.5,
        "ytick.labelsize": 9.5,
        "lines.linewidth": 1.8,
        "lines.markersize": 5,
        "legend.fontsize": 9.5,
        "legend.edgecolor": "none",
        "legend.framealpha": 0.85,
        "image.cmap": "cividis",
        "date.converter": "concise",
    }
)


def to_png(figure: Figure) -> bytes:
    """Close the figure and return its picture, on white so that it reads on a dark page too."""
    for axes in figure.axes:
        if axes.images:
            axes.grid(False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI, metadata={"Software": None})
    plt.close(figure)
    return buffer.getvalue()


def image_html(figure: Figure, alt: str) -> str:
    """Close the figure and return an `<img>` that holds it."""
    return _image(to_png(figure), figure, alt)


def show(figure: Figure, alt: str, caption: str = "", name: str | None = None) -> None:
    """Put a figure in a notebook and close it.

    `alt` says what is seen and `caption` (Markdown) what it means. The build exports a figure
    that has a `name` as `figures/<name>.png`.
    """
    png = to_png(figure)
    legend = f"<figcaption>{inline_html(caption, links=True)}</figcaption>" if caption else ""
    bundle = {
        "text/html": f'<figure class="shown">{_image(png, figure, alt)}{legend}</figure>',
        "image/png": base64.b64encode(png).decode("ascii"),
        "text/plain": alt,
    }
    display(bundle, raw=True, metadata={"figure_name": name} if name else {})


def _image(png: bytes, figure: Figure, alt: str) -> str:
    if not alt.strip():
        raise InputError("A figure has no alt text. Say in a sentence what is seen in it.")
    width, height = (round(side * CSS_PIXELS_PER_INCH) for side in figure.get_size_inches())
    return (
        f'<img class="plot" alt="{escape(alt)}" width="{width}" height="{height}" '
        'style="max-width:100%;height:auto" '
        f'src="data:image/png;base64,{base64.b64encode(png).decode("ascii")}">'
    )
