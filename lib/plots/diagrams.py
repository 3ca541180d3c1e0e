"""Box-and-arrow diagrams of networks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import matplotlib.pyplot as plt
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from .style import INK

MARGIN = 0.1


@dataclass(frozen=True)
class Box:
    """A labelled box centred on (`x`, `y`). Positions and sizes are in inches."""

    label: str
    x: float
    y: float = 0.0
    width: float = 1.1
    height: float = 0.8
    colour: str = "C0"


def diagram(boxes: Mapping[str, Box], arrows: Iterable[tuple[str, str]]) -> Figure:
    """Draw the boxes, and an arrow for each pair of their names, on a figure that just fits."""
    left = min(box.x - box.width / 2 for box in boxes.values()) - MARGIN
    right = max(box.x + box.width / 2 for box in boxes.values()) + MARGIN
    bottom = min(box.y - box.height / 2 for box in boxes.values()) - MARGIN
    top = max(box.y + box.height / 2 for box in boxes.values()) + MARGIN
    figure = plt.figure(figsize=(right - left, top - bottom), layout="none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    ax.set_axis_off()
    outlines = {}
    for name, box in boxes.items():
        outlines[name] = ax.add_patch(
            FancyBboxPatch(
                (box.x - box.width / 2, box.y - box.height / 2),
                box.width,
                box.height,
                boxstyle="round,pad=0,rounding_size=0.08",
                facecolor=to_rgba(box.colour, 0.14),
                edgecolor=box.colour,
                linewidth=1.4,
            )
        )
        ax.text(box.x, box.y, box.label, ha="center", va="center", linespacing=1.4)
    for start, end in arrows:
        ax.add_patch(
            FancyArrowPatch(
                (boxes[start].x, boxes[start].y),
                (boxes[end].x, boxes[end].y),
                patchA=outlines[start],
                patchB=outlines[end],
                arrowstyle="-|>",
                mutation_scale=13,
                color=INK,
            )
        )
    return figure
