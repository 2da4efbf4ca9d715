"""What a caller asks of a list."""

from dataclasses import dataclass
from typing import Literal, get_args

from whomto.errors import InputError

Goal = Literal["connect", "discover"]
ATTRIBUTES = ("department", "country", "institution")


@dataclass(frozen=True, kw_only=True)
class Query:
    k: int = 10
    goal: Goal = "connect"
    include_known: bool = False
    """Put back those whom one is linked to or has said that one knows."""
    same: tuple[str, ...] = ()
    """Which of `ATTRIBUTES` a candidate must share."""
    other: tuple[str, ...] = ()
    """Which of `ATTRIBUTES` a candidate must not share."""
    group: str | None = None
    """A group that candidates must be in."""

    def __post_init__(self) -> None:
        if self.k < 1:
            raise InputError(f"A list cannot hold {self.k} people. Ask for 1 or more.")
        if self.goal not in get_args(Goal):
            raise InputError(f"There is no goal '{self.goal}'. Choose connect or discover.")
        for attribute in (*self.same, *self.other):
            if attribute not in ATTRIBUTES:
                raise InputError(f"Cannot filter by '{attribute}'. Choose from: {', '.join(ATTRIBUTES)}.")
        for attribute in set(self.same) & set(self.other):
            raise InputError(f"Nobody has both the same {attribute} and another. Drop one of the filters.")
