"""The verbs of the API, by the user's own ids. Numba loads only when one of them needs it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypedDict, Unpack

import numpy as np
import polars as pl

from whomto.errors import InputError
from whomto.network.arrays import Array
from whomto.network.network import Network
from whomto.progress import Progress
from whomto.ranking.query import Goal, Query
from whomto.workspace import output
from whomto.workspace.people import PROFILE, Person, Reference, find, find_taking_part
from whomto.workspace.records.feedback import Feedback, FeedbackLog, choices_of
from whomto.workspace.storage.files import FilePath, replaced

if TYPE_CHECKING:
    from whomto.evaluate import Evaluation
    from whomto.explain.why import Explanation
    from whomto.ranking.model import Model
    from whomto.ranking.ranker import Ranker

Engine = Literal["local", "ray"]


class ListOptions(TypedDict, total=False):
    """The fields of `Query`, which has their meanings and defaults."""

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
    """Whom each person should meet, and why. Any number of threads may call it at once.

    A person is given as an id, an e-mail or a name.
    """

    def __init__(self, log: FeedbackLog, progress: Progress) -> None:
        self._log, self._progress = log, progress

    @abstractmethod
    def _network(self) -> Network:
        """The newest network."""

    @abstractmethod
    def _built(self) -> tuple[Network, "Model"]:
        """The newest network, and a model for it."""

    def _ranker(self, options: ListOptions, person: Reference | None = None) -> "Ranker":
        """For everybody; or, which is quicker, only for one `person`."""
        from whomto.ranking.ranker import Ranker

        query, (network, model) = query_of(options), self._built()
        if person is None:
            return Ranker(network, model, query, self._log.choices(network))
        said = self._log.said_by([network.people["id"][find_taking_part(network, person)]])
        return Ranker(network, model, query, choices_of(network, said))

    def people(self) -> pl.DataFrame:
        """Everybody who can get a list: id, name, title, department, institution."""
        return self._network().people.filter("eligible").select(PROFILE)

    def person(self, person: Reference) -> Person:
        """Raises UnknownPersonError, with the close ones, unless it fits exactly one who is taking part."""
        network = self._network()
        return Person.at(network, find_taking_part(network, person))

    def recommend(self, person: Reference, **options: Unpack[ListOptions]) -> pl.DataFrame:
        """One person's list: person, rank, candidate, name, score, reason. `advice` explains an empty one."""
        from whomto.explain.lists import lists

        ranker = self._ranker(options, person)
        return next(lists(ranker, np.array([find_taking_part(ranker.network, person)], np.int32)))[1]

    def advice(self, person: Reference, **options: Unpack[ListOptions]) -> str | None:
        """Why this list is empty, and what to add; None if it is not."""
        from whomto.explain.why import explain_empty

        if self.recommend(person, **options).height:
            return None
        ranker = self._ranker(options, person)
        return explain_empty(ranker, find(ranker.network, person))

    def recommend_all(self, **options: Unpack[ListOptions]) -> pl.DataFrame:
        """Everybody's lists, in the order of their ids."""
        ranker = self._ranker(options)
        return pl.concat(self._lists(ranker, np.flatnonzero(ranker.network.eligible)))

    def write_lists(
        self,
        out: FilePath | BinaryIO,
        person: Reference | None = None,
        *,
        json_lines: bool = False,
        engine: Engine = "local",
        **options: Unpack[ListOptions],
    ) -> Written:
        """Stream everybody's lists, or one person's, without holding them in memory.

        A path's ending gives its format: .csv, .parquet or .jsonl. An open file gets CSV, or `json_lines`.
        The engine "ray" shares the work out over a Ray cluster, and gives the same file.
        """
        rows = with_list = 0

        def counted(block: pl.DataFrame) -> pl.DataFrame:
            nonlocal rows, with_list
            rows, with_list = rows + block.height, with_list + int((block["rank"].to_numpy() == 1).sum())
            return block

        with output.opened(out, json_lines) as write:
            ranker = self._ranker(options)
            people = np.flatnonzero(ranker.network.eligible)
            if person is not None:
                people = np.array([find_taking_part(ranker.network, person)])
            write(map(counted, self._lists(ranker, people, engine)))
        return Written(rows, with_list, len(people) - with_list)

    def _lists(self, ranker: "Ranker", people: Array, engine: Engine = "local") -> Iterator[pl.DataFrame]:
        from whomto.explain.lists import LIST_SCHEMA, lists

        if engine == "ray":
            from whomto.workspace.cluster import lists
        elif engine != "local":
            raise InputError(f"There is no engine '{engine}'. Choose local or ray.")
        self._progress("Ranking", done := 0, len(people))
        yield pl.DataFrame(schema=LIST_SCHEMA)
        for count, block in lists(ranker, people):
            self._progress("Ranking", done := done + count, len(people))
            yield block

    def why(self, person: Reference, candidate: Reference, **options: Unpack[ListOptions]) -> "Explanation":
        """Where `candidate` stands in the list of `person`, or why they are not in it, and the evidence."""
        from whomto.explain.why import explain

        ranker = self._ranker(options, person)
        return explain(ranker, find_taking_part(ranker.network, person), find(ranker.network, candidate))

    def feedback(
        self, person: Reference, candidate: Reference, verdict: str | None = None, *, comment: str | None = None
    ) -> Feedback:
        """Record knows, interested, not-interested or clear, or a comment. Returns what now holds for the pair."""
        network = self._network()
        pair = [Person.at(network, find_taking_part(network, reference)) for reference in (person, candidate)]
        if pair[0] == pair[1]:
            raise InputError(f"Feedback is about somebody else, but both people are {pair[0].name}.")
        return self._log.record(pair[0].id, pair[1].id, verdict, comment)

    def evaluate(self, methods: str | Sequence[str] | None = None, *, report: FilePath | None = None) -> "Evaluation":
        """Test the methods, by default all, on the data's own past. `report` is the path for an HTML page."""
        from whomto.evaluate import evaluate

        network, names = self._network(), [methods] if isinstance(methods, str) else methods
        with nullcontext() if report is None else replaced(report, ".html", ".htm") as file:
            evaluation = evaluate(network, self._log.choices(network), methods=names, progress=self._progress)
            if file:
                file.write(evaluation.to_html().encode())
        return evaluation

    def export(self, graph: FilePath) -> None:
        """Write the public part of the network as GraphML."""
        from whomto.explain.graphml import write_graphml

        network = self._network()
        with replaced(graph, ".graphml") as file:
            self._progress("Writing the graph", 0, 1)
            write_graphml(network, file)


def query_of(options: ListOptions) -> Query:
    fields: dict[str, Any] = dict(options)
    for name in {"same", "other"} & set(fields):
        attributes = [fields[name]] if isinstance(fields[name], str) else fields[name] or ()
        fields[name] = tuple(attribute.lower() for attribute in attributes)
    if "k" in fields:
        if not isinstance(fields["k"], int | np.integer):
            raise InputError(f"k is {fields['k']!r}. Give a whole number of people.")
        fields["k"] = min(int(fields["k"]), 2**30)  # Kernels take fixed-width integers.
    return Query(**fields)
