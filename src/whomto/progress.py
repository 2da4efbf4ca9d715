"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done in it, and its steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
