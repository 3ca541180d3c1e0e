"""The one plot style, set on import; charts of results; and diagrams."""

from .style import image_html, show, to_png

__all__ = ["image_html", "show", "to_png"]
