"""NetworkX graphs, SciPy matrices and lists of pairs as frames. Neither library is imported for that."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.people import id_text
from whomto.engine.graph.tables import SCHEMAS, TIME
from whomto.errors import InputError
from whomto.notes import examples

_TIME_ATTRIBUTES = ("created_at", "time", "timestamp", "date", "year")
_YEARS = range(1000, 2200)
_LATEST_SECOND = 10**11  # Larger numbers are in a finer unit.


class Graph(NamedTuple):
    frames: dict[str, pl.DataFrame]
    """follows and people, and memberships if nodes share the values of other attributes."""
    nodes: dict[str, Hashable]
    """Each node by its id in the frames, which is its text."""
    undirected: bool
    notes: list[str]


def is_frame(given: Any) -> bool:
    return isinstance(given, pl.DataFrame | pl.LazyFrame) or hasattr(given, "iloc")


def read_graph(given: Any) -> Graph:
    """Read a NetworkX graph, a square sparse matrix, or pairs that may have a weight or attributes as a third item."""
    if hasattr(given, "tocoo"):
        return _from_matrix(given)
    if hasattr(given, "is_directed"):
        return _from_edges(list(given.edges(data=True)), dict(given.nodes(data=True)), not given.is_directed())
    edges = [_edge(number, item) for number, item in enumerate(_items(given), 1)]
    return _from_edges(edges, {node: {} for edge in edges for node in edge[:2]}, undirected=False)


def read_pairs(given: Any) -> tuple[pl.Series, pl.Series]:
    """Return both ends of some pairs as text. A frame has them as person and candidate, or in its first columns."""
    if not is_frame(given):
        follows = read_graph(given).frames["follows"]
        return follows["source"], follows["target"]
    frame = given.collect() if isinstance(given, pl.LazyFrame) else given
    ends = ["person", "candidate"] if {"person", "candidate"} <= {*frame.columns} else list(frame.columns)[:2]
    if len(ends) < 2:
        raise InputError("A frame of pairs needs two columns, such as person and candidate.")
    return _texts(frame[ends[0]].to_list()), _texts(frame[ends[1]].to_list())


def both_ways(follows: pl.DataFrame) -> pl.DataFrame:
    """Add the reverse of each link that has none."""
    reverse = follows.with_columns(source="target", target="source")
    return pl.concat([follows, reverse.join(follows, on=["source", "target"], how="anti")])


def _items(given: Any) -> Iterable[Any]:
    if isinstance(given, Set) and callable(given):  # NetworkX's `edges`. Called, they leave out a multigraph's keys.
        return list(given())
    if isinstance(given, Mapping | str | bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"Cannot read links from a {type(given).__name__}. Pass a frame, a NetworkX graph, a SciPy sparse matrix "
            "or a list of pairs. To read a file, use Workspace.import_."
        )
    return given.tolist() if isinstance(given, np.ndarray) else given


def _edge(number: int, item: Any) -> tuple[Hashable, Hashable, Mapping[str, Any]]:
    match item:
        case [Hashable() as source, Hashable() as target]:
            return source, target, {}
        case [Hashable() as source, Hashable() as target, Mapping() as attributes]:
            return source, target, attributes
        case [Hashable() as source, Hashable() as target, Real() as weight]:
            return source, target, {"weight": weight}
    raise InputError(
        f"Pair {number} is {item!r:.60}. Give two ids, and at most a weight after them. "
        "Pass an adjacency matrix as a SciPy sparse matrix."
    )


def _from_matrix(matrix: Any) -> Graph:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The matrix has the shape {matrix.shape}. It needs a row and a column for each person.")
    entries, size = matrix.tocoo(), matrix.shape[0]
    follows = pl.DataFrame({"source": entries.row, "target": entries.col, "weight": entries.data.astype(float)})
    follows = follows.filter(pl.col("weight") != 0).cast({"source": pl.String, "target": pl.String})
    nodes: dict[str, Hashable] = {str(node): node for node in range(size)}
    return Graph(
        {"follows": _without_even_weights(follows), "people": pl.DataFrame({"id": [*nodes]})}, nodes, False, []
    )


def _from_edges(
    edges: list[tuple[Hashable, Hashable, Mapping[str, Any]]], nodes: dict[Any, Mapping[str, Any]], undirected: bool
) -> Graph:
    ids = _texts(nodes)
    if (clashes := ids.filter(ids.is_duplicated() | (ids == ""))).len():
        raise InputError(f"Nodes must differ as text and not be empty, but there is {examples(clashes)}. Relabel them.")
    attributes = {name for _, _, data in edges for name in data}
    follows = pl.DataFrame({"source": _texts(edge[0] for edge in edges), "target": _texts(edge[1] for edge in edges)})
    if "weight" in attributes:
        weights = pl.Series([data.get("weight") for _, _, data in edges], strict=False)
        follows = _without_even_weights(follows.with_columns(weight=weights))
    if time := next((name for name in _TIME_ATTRIBUTES if name in attributes), None):
        follows = follows.with_columns(created_at=_times([data.get(time) for _, _, data in edges]))
    frames, unused = _node_frames(ids, list(nodes.values()))
    unused += sorted(map(str, attributes - {"weight", time}))
    notes = [f"These attributes are not used: {examples(unused, 10)}."] if unused else []
    given = (node.item() if isinstance(node, np.generic) else node for node in nodes)
    return Graph({"follows": follows, **frames}, dict(zip(ids, given, strict=True)), undirected, notes)


def _node_frames(ids: pl.Series, nodes: list[Mapping[str, Any]]) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """An attribute that is named like a column of people fills it. Of any other, each shared value is a group."""
    people, groups, unused = {"id": ids}, list[tuple[str, str]](), []
    for name in dict.fromkeys(name for node in nodes for name in node):
        values = [node.get(name) for node in nodes]
        if (column := str(name).lower()) in SCHEMAS["people"] and column != "id":
            people[column] = pl.Series(values, strict=False)
            continue
        counts = Counter(value for value in values if isinstance(value, str | int | np.integer))
        if not 1 < len(counts) <= counts.total() / 2:
            unused.append(str(name))
            continue
        pairs = zip(ids, values, strict=True)
        groups += [(person, f"{name}: {value}") for person, value in pairs if isinstance(value, str | int | np.integer)]
    frames = {"people": pl.DataFrame(people)}
    if groups:
        frames["memberships"] = pl.DataFrame(groups, ["person", "group"], orient="row")
    return frames, unused


def _texts(nodes: Iterable[Any]) -> pl.Series:
    return pl.Series([id_text(node) for node in nodes], dtype=pl.String)


def _without_even_weights(follows: pl.DataFrame) -> pl.DataFrame:
    return follows.drop("weight") if follows["weight"].n_unique() < 2 else follows


def _times(values: list[Any]) -> pl.Series:
    """Numbers are years, or else seconds or finer units since 1970. Steps such as 1, 2, 3 thus keep their order."""
    times = pl.Series(values, strict=False)
    if not times.dtype.is_numeric():
        return times
    if times.dtype.is_integer() and times.is_between(_YEARS.start, _YEARS.stop).all():
        return pl.select(pl.datetime(times, 1, 1)).to_series()
    per_second = next((unit for unit in (1e0, 1e3, 1e6) if (times <= _LATEST_SECOND * unit).all()), 1e9)
    return (times.cast(pl.Float64) * (1e6 / per_second)).cast(pl.Int64, strict=False).cast(TIME)
