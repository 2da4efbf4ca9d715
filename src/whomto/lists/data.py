"""What lists are made from: a network, a model and people's feedback. Every ranker is set up here."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from whomto.engine.candidates.query import Query
from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.keys import key_at, possible_keys
from whomto.engine.graph.network import Network, row_of, texts_at
from whomto.engine.graph.people import Reference, find_taking_part
from whomto.errors import InputError
from whomto.store.feedback import FeedbackLog, PairFeedback, feedback_of

if TYPE_CHECKING:
    from whomto.engine.ranking.model import Model
    from whomto.engine.ranking.ranker import Ranker


class ListData(ABC):
    def __init__(self, feedback: FeedbackLog) -> None:
        self.feedback = feedback

    @abstractmethod
    def network(self) -> Network:
        """Return the newest network, with people's opt-outs and hidden facts applied."""

    @abstractmethod
    def built(self) -> tuple[Network, "Model"]:
        """Return the newest network and a model for it."""

    def ranker(
        self, query: Query, readers: Sequence[str | int] | None = None, built: tuple[Network, "Model"] | None = None
    ) -> "Ranker":
        """Return a ranker for everybody. With `readers`, as ids or rows, it is quicker, but right only for their lists.

        A caller that has already looked people up in what `built()` returned passes that, so that the rows agree.
        """
        from whomto.engine.ranking.ranker import Ranker

        network, model = built or self.built()
        if readers is None:
            return Ranker(network, model, query, self.feedback.latest(network))
        rows = {row_of(network.people, reader) if isinstance(reader, str) else reader for reader in readers}
        return Ranker(network, model, query, self.feedback_from(network, {row for row in rows if row is not None}))

    def feedback_from(self, network: Network, rows: Collection[int]) -> Feedback:
        """Return the feedback that holds for these people. It includes the dismissals of whoever they may be."""
        keys = texts_at(network.people["key"], np.array(list(rows), np.int32))
        keys += [key for row, key in possible_keys(network).iter_rows() if row in rows]
        return feedback_of(network, self.feedback.said_by(keys))

    def record_feedback(
        self, person: Reference, candidate: Reference, verdict: str | None, comment: str | None
    ) -> PairFeedback:
        network = self.network()
        rows = [find_taking_part(network, reference) for reference in (person, candidate)]
        if rows[0] == rows[1]:
            raise InputError(f"Feedback is about somebody else, but both people are {network.people['name'][rows[0]]}.")
        held = self.feedback.record(key_at(network, rows[0]), key_at(network, rows[1]), verdict, comment)
        return replace(held, person=network.people["id"][rows[0]], candidate=network.people["id"][rows[1]])


class FixedData(ListData):
    """One network and model, held in memory."""

    def __init__(self, network: Network, model: "Model", feedback: FeedbackLog) -> None:
        super().__init__(feedback)
        self._network, self._model = network, model

    def network(self) -> Network:
        return self._network

    def built(self) -> tuple[Network, "Model"]:
        return self._network, self._model
