"""How a page recognises the answers and votes that a browser stored for a question.

They are stored by the options' places, under a fingerprint of the question as it was then dealt.
"""

import hashlib
from collections.abc import Iterable

from .bank import Question


def fingerprint(question: Question, choices: Iterable[str]) -> str:
    """Changes with the wording of the question, and with the wording or order of the choices."""
    asked = [question.prompt, question.code, *choices]
    return hashlib.sha256(repr(asked).encode()).hexdigest()[:8]


def orders(question: Question) -> list[tuple[str, list[int]]]:
    """Each order that a dealt question can take as its bank changes, with the present one first.

    An order is its fingerprint, and the place that each option as now dealt has in it.
    """
    options = list(question.options)
    dealt = [options]
    if question.kind == "single":
        *wrong, right = sorted(options, key=lambda option: option.correct)
        others = set(range(len(options))) - {options.index(right)}
        dealt += [[*wrong[:place], right, *wrong[place:]] for place in sorted(others)]
    return [
        (fingerprint(question, (o.text for o in order)), [order.index(o) for o in options])
        for order in dealt
    ]
