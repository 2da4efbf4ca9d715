"""What an admin may know of people's choices: how many, never who."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

import polars as pl

from whomto.network.tables import VERDICTS
from whomto.network.wishes import Status


@dataclass(frozen=True)
class Totals:
    people: int
    """On the list, whether they take part or not."""
    statuses: dict[str, int]
    verdicts: dict[str, int]
    comments: int
    matches: int
    """Pairs who both want to meet."""


def totals(statuses: pl.Series, feedback: pl.DataFrame) -> Totals:
    of_status, of_verdict = Counter(statuses), Counter(feedback["verdict"])
    wanted = feedback.filter(verdict="interested")
    both = wanted.join(wanted, left_on=["person", "candidate"], right_on=["candidate", "person"])
    return Totals(
        len(statuses),
        {status: of_status[status] for status in get_args(Status)},
        {verdict: of_verdict[verdict] for verdict in VERDICTS},
        int((feedback["comment"] != "").sum()),
        both.height // 2,
    )
