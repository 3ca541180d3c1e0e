"""The one exception that a user's mistake raises, and how its advice names an option."""


class InputError(ValueError):
    """The data or settings cannot be used. The message names the cause and the cure."""


def option(name: str, value: object) -> str:
    """A keyword and its value, ready to copy. The command line respells it as its own flag."""
    return f"`{name}={value!r}`"
