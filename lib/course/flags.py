"""The library's advice names Python keywords. A command's user needs them as flags."""

import ast
import re
import shlex

KEYWORDS = (
    "characteristics cluster columns date_format decimal device drop duplicates encoding end jobs "
    "lag layout models n_factors own seed sheet start test_days top units valid_days values where"
)
ADVICE = re.compile(rf"`({KEYWORDS.replace(' ', '|')})(?:=([^`]+))?`")


def as_flags(text: str) -> str:
    """Respell `` `test_days` `` as --test-days, and `` `own=['a', 'b']` `` as --own a,b."""
    return ADVICE.sub(_flag, text)


def _flag(advice: re.Match[str]) -> str:
    flag = "--" + advice[1].removeprefix("n_").replace("_", "-")
    if not advice[2]:
        return flag
    try:
        value = ast.literal_eval(advice[2])
    except (ValueError, SyntaxError):  # not advice, but a user's own text
        return advice[0]
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    return f"{flag} {_quoted(','.join(value) if isinstance(value, list) else str(value))}"


def _quoted(word: str) -> str:
    """One word for a shell. Double quotes, where they are enough, suit Windows too."""
    if re.fullmatch(r"[\w%=:,./+-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'
