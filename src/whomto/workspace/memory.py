"""The API without a workspace: `fit`, and `load` for what it returned."""

from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from whomto.engine.graph.tables import TIME
from whomto.engine.kernels.arrays import Array, Pairs
from whomto.errors import InputError
from whomto.ingest.graph_objects import both_ways, is_frame, read_graph
from whomto.ingest.linkage.assemble import assemble
from whomto.lists.data import FixedData
from whomto.notes import counted
from whomto.progress import Progress, silent
from whomto.store.archive import Archive, read_archive, write_archive
from whomto.store.feedback import FeedbackLog, importing
from whomto.store.files import FilePath, replaced
from whomto.store.vectors import TextEmbedder
from whomto.workspace.ids import GivenIds
from whomto.workspace.recommender import Recommender

Features = Mapping[str, Callable[[Array, Array], ArrayLike]]
"""Functions by name. Each takes two equally long arrays of ids, and returns a number for each pair."""


class Fitted(Recommender):
    """What `fit` returns. It is held in memory, feedback included, until you `save` it."""

    def __init__(
        self, archive: Archive, ids_of: Callable[[pl.Series], GivenIds], features: Features, progress: Progress
    ) -> None:
        from whomto.engine.explain.lists import share_out
        from whomto.engine.ranking import training
        from whomto.engine.ranking.methods import method_named

        about, log = archive.about, FeedbackLog()
        network, notes = assemble(archive.tables)
        network.embedder = TextEmbedder(None, progress, download=True)
        ids = ids_of(network.people.filter("eligible")["id"])
        if features:
            everybody = np.fromiter((ids[text] for text in network.people["id"]), object)
            everybody = everybody.astype(np.int64) if all(type(one) is int for one in everybody) else everybody
            network.custom_features = {name: _on_rows(name, features[name], everybody) for name in features}
        if "feedback" in archive.tables:
            with log.changing() as database:
                importing(archive.tables["feedback"], network, notes)(database)
        if (model := archive.model) is None:
            method, feedback = method_named(about["method"]), log.latest(network)
            model = training.fit(network, method, feedback, weights=about["weights"], progress=progress)
            model = share_out(network, model, feedback)
        super().__init__(FixedData(network, model, log), progress, ids)
        self._archive, self._features = archive._replace(model=model), dict(features)
        self.notes = [*about["notes"], *notes, model.note]
        """What was left out of the tables, and what was learned from."""

    def save(self, path: FilePath) -> None:
        """Write the data, the feedback and the model to the file `path`, for `whomto.load`. It holds no pickle."""
        with replaced(path, Path(path).suffix.lower()) as file:
            self._write(file, self._ids.to_json())

    def _write(self, file: IO[bytes], ids: dict[str, Any] | None) -> None:
        feedback = self._data.feedback.rows().rename({"time": "created_at"})
        dated = pl.when(pl.col("created_at") >= 0).then("created_at").cast(TIME)
        tables = self._archive.tables | ({"feedback": feedback.with_columns(dated)} if feedback.height else {})
        about = self._archive.about | {"ids": ids, "features": list(self._features)}
        write_archive(file, self._archive._replace(about=about, tables=tables))

    def __reduce__(self) -> tuple[Any, ...]:
        self._write(file := BytesIO(), None)
        return _unpickled, (file.getvalue(), self._ids, self._features)

    def __repr__(self) -> str:
        people = counted(int(self._data.network().eligible.sum()), "person", "people")
        return f"<whomto recommender for {people}, method {self._archive.about['method']}. {self.notes[-1]}>"


def fit(
    follows: Any = None,
    *,
    undirected: bool = False,
    features: Features | None = None,
    method: str = "auto",
    weights: Mapping[str, float] | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    progress: Progress = silent,
    **tables: Any,
) -> Fitted:
    """Learn whom to suggest from a graph or from frames, in memory. Ids come back as they were given.

    >>> whomto.fit(networkx.karate_club_graph()).recommend(0)

    Args:
        follows: The links: a frame with source and target, a NetworkX graph, a square SciPy sparse matrix, or pairs.
        undirected: Take each link to go both ways. An undirected NetworkX graph always does.
        features: Your own pair features, which are learned like the others. Each is a function that takes two
            arrays of ids and returns a number for each pair.
        method: The ranking method.
        weights: Weights for the parts of a method that has them.
        dates: How to read a date such as 01/02/2024.
        progress: Called with a stage's name, the steps done and the steps in all.
        tables: Further Polars or pandas frames, each named after its table, such as `people=`.
    """
    from whomto.engine.ranking.methods import LEARNERS_OF_ANY_FEATURE, method_named
    from whomto.ingest.readers import read_frames

    chosen = method_named(method)
    if features and chosen.learner not in LEARNERS_OF_ANY_FEATURE:
        raise InputError(f"The method {method} cannot learn your features. Use the method auto.")
    if taken := {"person", "candidate"} & {*(features or ())}:
        raise InputError(f"The results have a column called '{min(taken)}' already. Give your feature another name.")
    about: dict[str, Any] = {"method": chosen.name, "weights": dict(weights or {}), "notes": []}
    nodes = {}
    if is_frame(follows):
        tables["follows"] = follows
    elif follows is not None:
        graph = read_graph(follows)
        has_list = "people" in tables or "attendees" in tables
        tables = {name: rows for name, rows in graph.frames.items() if name != "people" or not has_list} | tables
        nodes, undirected, about["notes"] = graph.nodes, undirected or graph.undirected, graph.notes
    reading = read_frames(tables, dates=dates)
    if undirected and "follows" in reading.tables:
        reading.tables["follows"] = both_ways(reading.tables["follows"])
    about["notes"] += reading.notes
    archive = Archive(about, reading.tables, None)
    return Fitted(archive, lambda ids: GivenIds.of(ids, nodes, tables), features or {}, progress)


def load(path: FilePath, *, features: Features | None = None, progress: Progress = silent) -> Fitted:
    """Open a recommender that `save` wrote. Another version of whomto fits the saved data again.

    Args:
        path: The file.
        features: The functions that `fit` was given, if any, since code is not saved.
        progress: As for `fit`.
    """
    archive, features = read_archive(path), features or {}
    if missing := [name for name in archive.about["features"] if name not in features]:
        raise InputError(
            f"{path} was fitted with your own features. Pass them again as features=: {', '.join(missing)}."
        )
    used = {name: features[name] for name in archive.about["features"]}
    return Fitted(archive, lambda _: GivenIds.from_json(archive.about["ids"]), used, progress)


def _unpickled(saved: bytes, ids: GivenIds, features: Features) -> Fitted:
    return Fitted(read_archive(BytesIO(saved)), lambda _: ids, features, silent)


def _on_rows(name: str, feature: Callable[[Array, Array], ArrayLike], ids: Array) -> Callable[[Pairs], Array]:
    def values(pairs: Pairs) -> Array:
        found = np.asarray(feature(ids[pairs.person], ids[pairs.candidate]), np.float32)
        if found.shape != (pairs.size,):
            raise InputError(
                f"The feature '{name}' returned the shape {found.shape} for {counted(pairs.size, 'pair')}. "
                "It gets two arrays of ids, and must return one number for each pair."
            )
        return np.where(np.isfinite(found), found, np.nan)

    return values
