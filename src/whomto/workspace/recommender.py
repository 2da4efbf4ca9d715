"""The verbs of the API, by the user's own ids. Numba loads only when one of them needs it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypedDict, Unpack

import numpy as np
import polars as pl

from whomto.errors import InputError
from whomto.network.choices import Choices
from whomto.network.network import Network
from whomto.network.tables import VERDICTS
from whomto.progress import Progress
from whomto.ranking.query import Goal, Query
from whomto.workspace import output
from whomto.workspace.feedback import FeedbackLog
from whomto.workspace.files import replaced
from whomto.workspace.people import Reference, find

if TYPE_CHECKING:
    from whomto.evaluate import Evaluation
    from whomto.explain.why import Why
    from whomto.ranking.model import Model
    from whomto.ranking.ranker import Ranker


class ListOptions(TypedDict, total=False):
    """See `Query`, which has the defaults."""

    k: int
    goal: Goal
    include_known: bool
    same: str | Iterable[str]
    other: str | Iterable[str]
    group: str | None


@dataclass(frozen=True)
class Written:
    rows: int
    people: int
    """How many got a list."""
    without_list: int


class Recommender(ABC):
    """Whom each person should meet, and why. Any number of threads may call it at once."""

    def __init__(self, log: FeedbackLog, progress: Progress) -> None:
        self._log, self._progress = log, progress
        self._answers: tuple[Network, int, _Answers] | None = None

    @abstractmethod
    def _network(self) -> Network:
        """The newest network."""

    @abstractmethod
    def _built(self) -> tuple[Network, "Model"]:
        """The newest network, and a model for it."""

    def _ranker(self, options: ListOptions) -> "Ranker":
        (network, model), revision = self._built(), self._log.revision()
        held = self._answers
        if held is None or held[0] is not network or held[1] != revision:
            held = self._answers = network, revision, _Answers(network, model, self._log.choices(network))
        return held[2].ranker(_query(**options))

    def recommend(self, person: Reference, **options: Unpack[ListOptions]) -> pl.DataFrame:
        """One person's list: person, rank, candidate, name, score, reason. `advice` explains an empty one."""
        from whomto.explain.lists import lists

        ranker = self._ranker(options)
        return next(lists(ranker, np.array([_reader(ranker.network, person)], np.int32)))[1]

    def advice(self, person: Reference, **options: Unpack[ListOptions]) -> str:
        """Why this person's list is empty, if it is, and what would fill it."""
        from whomto.explain.absence import why_empty

        ranker = self._ranker(options)
        return why_empty(ranker, _reader(ranker.network, person))

    def who(self, person: Reference) -> dict[str, Any]:
        """The id, name, title, department and institution of the person whom this refers to."""
        network = self._network()
        row = network.people.row(_reader(network, person), named=True)
        return {column: row[column] for column in ("id", "name", "title", "department", "institution")}

    def why(self, person: Reference, candidate: Reference, **options: Unpack[ListOptions]) -> "Why":
        """What speaks for `candidate`, as `person` may see it, and why they are or are not in the list."""
        from whomto.explain.why import why

        ranker = self._ranker(options)
        return why(ranker, _reader(ranker.network, person), find(ranker.network, candidate))

    def feedback(
        self,
        person: Reference,
        candidate: Reference,
        verdict: Literal["knows", "interested", "not-interested", "clear"] | None = None,
        *,
        comment: str | None = None,
    ) -> None:
        """Record a verdict, a comment or both. It holds at once, and through every import and build."""
        if verdict not in (*VERDICTS, "clear", None) or (verdict is None and comment is None):
            raise InputError(f"Give a verdict ({', '.join(VERDICTS)} or clear), a comment, or both.")
        network = self._network()
        ids = [network.people["id"][find(network, reference)] for reference in (person, candidate)]
        if ids[0] == ids[1]:
            raise InputError(f"Feedback is about somebody else, and both of these are '{ids[0]}'.")
        text = comment and comment.encode(errors="replace").decode()
        self._log.record(ids[0], ids[1], verdict if verdict in VERDICTS else None, text, clear=verdict == "clear")

    def evaluate(
        self, methods: Sequence[str] | None = None, *, report: str | os.PathLike[str] | None = None
    ) -> "Evaluation":
        """Backtest on this data's own history, and write `report` as HTML. The first of `methods` leads it."""
        from whomto.evaluate import evaluate

        network = self._network()
        with replaced(report) if report else nullcontext() as file:  # A wrong path fails before the long work.
            evaluation = evaluate(network, self._log.choices(network), methods=methods, progress=self._progress)
            if file:
                file.write(evaluation.to_html().encode())
        return evaluation

    def export(self, *, graph: str | os.PathLike[str]) -> None:
        """Write the public part of the network as GraphML."""
        from whomto.explain.graphml import write_graphml

        network = self._network()
        with replaced(graph) as file:
            write_graphml(network, file)

    def example(self) -> str:
        """The id of somebody whose list is worth showing: one of the better connected."""
        from whomto.network.links import followees

        network = self._built()[0]
        people = np.flatnonzero(network.eligible)
        by_links = people[np.argsort(followees(network).degrees()[people], kind="stable")]
        return network.people["id"][int(by_links[len(people) * 2 // 3])]

    def recommend_all(self, **options: Unpack[ListOptions]) -> pl.DataFrame:
        """Everybody's lists, in the order of their ids."""
        return pl.concat(self._all_lists(self._ranker(options)))

    def write_all(
        self,
        out: str | os.PathLike[str] | BinaryIO,
        *,
        json_lines: bool = False,
        **options: Unpack[ListOptions],
    ) -> Written:
        """Stream everybody's lists to a .csv, .parquet or .jsonl path, or to an open file as CSV or JSON Lines."""
        write: output.Writer = output.write_json_lines if json_lines else output.write_csv
        if isinstance(out, str | os.PathLike):
            write = output.writer_for(os.fspath(out))
        ranker = self._ranker(options)
        rows = people = 0

        def blocks() -> Iterator[pl.DataFrame]:
            nonlocal rows, people
            for block in self._all_lists(ranker):
                rows, people = rows + block.height, people + int((block["rank"].to_numpy() == 1).sum())
                yield block

        if isinstance(out, str | os.PathLike):
            with replaced(out) as file:
                write(blocks(), file)
        else:
            write(blocks(), out)
        return Written(rows, people, int(ranker.network.eligible.sum()) - people)

    def _all_lists(self, ranker: "Ranker") -> Iterator[pl.DataFrame]:
        from whomto.explain.lists import LIST_SCHEMA, lists

        people, done = np.flatnonzero(ranker.network.eligible).astype(np.int32), 0
        self._progress("Ranking", 0, len(people))
        yield pl.DataFrame(schema=LIST_SCHEMA)
        for count, block in lists(ranker, people):
            self._progress("Ranking", done := done + count, len(people))
            yield block


def _reader(network: Network, reference: Reference) -> int:
    """Somebody who gets a list. Those who left and those who stay out by choice get the same answer."""
    person = find(network, reference)
    if not network.active[person]:
        raise InputError(f"'{reference}' is not taking part, so there is no list for them.")
    if not network.eligible[person]:
        raise InputError(f"'{reference}' is named in the data, but is not on the list of attendees or staff.")
    return person


class _Answers:
    """One network, model and state of the feedback, with a ranker for each of the latest queries."""

    def __init__(self, network: Network, model: "Model", choices: Choices) -> None:
        from whomto.ranking.ranker import Ranker

        self.ranker = lru_cache(16)(lambda query: Ranker(network, model, query, choices))


def _query(
    *,
    k: int = 10,
    goal: Goal = "connect",
    include_known: bool = False,
    same: str | Iterable[str] = (),
    other: str | Iterable[str] = (),
    group: str | None = None,
) -> Query:
    same, other = ((names,) if isinstance(names, str) else tuple(names) for names in (same, other))
    return Query(k=k, goal=goal, include_known=include_known, same=same, other=other, group=group)
