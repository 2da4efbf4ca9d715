"""The API without a workspace."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from whomto.network.assembly.assemble import assemble
from whomto.network.network import Network
from whomto.progress import Progress, silent
from whomto.workspace.recommender import Recommender
from whomto.workspace.records.feedback import FeedbackLog, importing

if TYPE_CHECKING:
    from whomto.ranking.model import Model


class Fitted(Recommender):
    """What `fit` returns. It writes nothing, so its feedback lasts only as long as it does."""

    def __init__(self, network: Network, model: "Model", log: FeedbackLog, notes: list[str], progress: Progress):
        super().__init__(log, progress)
        self._fitted = network, model
        self.notes = [*notes, model.note]
        """What was left out of the tables, and what was learned from."""

    def _network(self) -> Network:
        return self._fitted[0]

    def _built(self) -> tuple[Network, "Model"]:
        return self._fitted


def fit(
    *,
    method: str = "auto",
    weights: Mapping[str, float] | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    progress: Progress = silent,
    **tables: Any,
) -> Fitted:
    """Learn from Polars or pandas frames, each named after its table: `fit(people=..., follows=...)`."""
    from whomto.ranking import training
    from whomto.ranking.methods import method_named
    from whomto.sources import read_frames

    chosen, reading, log = method_named(method), read_frames(tables, dates=dates), FeedbackLog()
    network, notes = assemble(reading.tables)
    if "feedback" in reading.tables:
        with log.changing() as database:
            importing(reading.tables["feedback"], network, notes)(database)
    model = training.fit(network, chosen, log.choices(network), weights=weights, progress=progress)
    return Fitted(network, model, log, reading.notes + notes, progress)
