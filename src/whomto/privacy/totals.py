"""What an admin may know of people's choices: how many, never who."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import get_args

import polars as pl

from whomto.engine.graph.overrides import Participation
from whomto.engine.graph.tables import VERDICTS

FEWEST = 5
"""Totals of fewer people's answers would tell who said what."""


@dataclass(frozen=True)
class Totals:
    people: int
    """On the list, whether they take part or not."""
    statuses: dict[str, int]
    with_consent_column: int
    """For how many a consent column holds a yes or a no. Opt-in changes nothing for them."""
    answered: int | None
    """How many people gave any feedback."""
    verdicts: dict[str, int]
    comments: int | None
    matches: int | None
    """Pairs who both want to meet."""

    def discreet(self) -> "Totals":
        """For the web app's admin: choices are `rounded`, and no feedback shows until enough people have given some."""
        statuses = self.statuses | {status: rounded(self.statuses[status]) for status in ("paused", "out")}
        if not (answered := rounded(self.answered)):
            return replace(self, statuses=statuses, answered=None, verdicts={}, comments=None, matches=None)
        verdicts = {verdict: rounded(count) for verdict, count in self.verdicts.items()}
        comments, matches = rounded(self.comments), rounded(self.matches)
        return Totals(self.people, statuses, self.with_consent_column, answered, verdicts, comments, matches)


def rounded(count: int | None) -> int:
    """Round down to a multiple of five. An exact total, seen before and after somebody answers, tells their answer."""
    return (count or 0) // FEWEST * FEWEST


def totals(statuses: pl.Series, people: pl.DataFrame, feedback: pl.DataFrame) -> Totals:
    of_status, of_verdict = Counter(statuses), Counter(feedback["verdict"])
    wanted = feedback.filter(verdict="interested")
    both = wanted.join(wanted, left_on=["person", "candidate"], right_on=["candidate", "person"])
    return Totals(
        len(statuses),
        {status: of_status[status] for status in get_args(Participation)},
        people["consent"].filter(people["member"]).count(),
        feedback.filter(pl.col("verdict").is_not_null() | (pl.col("comment") != ""))["person"].n_unique(),
        {verdict: of_verdict[verdict] for verdict in VERDICTS},
        int((feedback["comment"] != "").sum()),
        both.height // 2,
    )
