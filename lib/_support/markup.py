"""Short pieces of Markdown and TeX as HTML that needs no script."""

import re
from collections.abc import Callable
from html import unescape

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .errors import InputError

Maths = Callable[[str, bool], str]  # from TeX, and whether it is displayed, to HTML


def mathml(tex: str, block: bool = False) -> str:
    """One formula as a `<math>` element, in the subset of MathML that every browser draws."""
    converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
    plain = re.sub(r"\\\\\[[\d.]+(?:pt|em|ex)\]", r"\\\\", tex)  # `\\[4pt]` would print its gap
    try:
        formula = converter.convert_with_local_state(plain, displaystyle=block)
    except LatexError as error:
        raise InputError(f"The formula `{tex.strip()}` needs rewriting: at {error}") from None
    formula = re.sub(r"&[A-Z]\w+;", lambda name: unescape(name[0]), formula)  # unknown to XML
    # Chromium draws a combining accent off centre, so use the hat and the bar that stand alone.
    return formula.replace(">\u0302<", ">\u02c6<").replace(">\u0332<", ">\u203e<")


def inline_html(markdown: str, links: bool = False) -> str:
    """One line of emphasis, code and `$maths$` as HTML. Tags and images stay text."""
    parser = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "newline"])
    if links:
        parser.enable("link")
    return _with_maths(parser, mathml, displays=False).renderInline(markdown)


def block_html(markdown: str, maths: Maths = mathml) -> str:
    """Paragraphs, lists, tables, code and maths as HTML. Tags and images stay text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    html = _with_maths(parser, maths, displays=True).render(markdown)
    # MathJax would typeset anything of the plugin's class "math" a second time.
    return html.replace(' class="math ', ' class="formula-').strip()


def without_tags(markdown: str) -> str:
    """Markdown in which a `<` outside code and maths can open no tag."""
    pattern = r"(`[^`]*`|\$\$.*?\$\$|(?<!\\)\$(?!\s)[^$]*(?<![\s\\])\$(?!\d))|<"
    return re.sub(pattern, lambda found: found[1] or "&lt;", markdown, flags=re.DOTALL)


def _with_maths(parser: MarkdownIt, maths: Maths, displays: bool) -> MarkdownIt:
    """Read `$…$`, and `$$…$$` within a line if `displays`. "$5 or $6" stays money."""
    return parser.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        double_inline=displays,
        renderer=lambda tex, options: maths(tex, options["display_mode"]),
    )
