"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and how much there is


def quietly(step: str, done: int, total: int) -> None:
    """The Progress of a caller that shows none."""
