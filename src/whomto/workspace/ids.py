"""People's ids as the caller gave them. Inside whomto, every id is text."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import polars as pl

from whomto.engine.graph.people import id_text
from whomto.errors import InputError

_ID_TABLES = ("people", "attendees", "follows", "messages", "memberships")
_COUNTS = ("weight", "year", "likes")


class GivenIds:
    """`given` has the id that each text stands for. Any other text stands for itself."""

    def __init__(self, given: Mapping[str, Hashable] | None = None) -> None:
        is_text = all(isinstance(value, str) for value in (given or {}).values())
        self._given = {} if is_text else dict(given or {})
        self._are_integers = all(type(value) is int and abs(value) < 2**63 for value in self._given.values())

    @classmethod
    def of(cls, ids: pl.Series, nodes: Mapping[str, Hashable], frames: Mapping[str, Any]) -> "GivenIds":
        """Find `ids` among a graph's `nodes`. Without a graph, they are integers if integer columns hold them all."""
        if not nodes:
            integers = {str(value): value for name in _ID_TABLES for value in _integers(frames.get(name))}
            nodes = integers if ids.is_in(list(integers)).all() else {}
        return cls({text: nodes.get(text, text) for text in ids} if nodes else None)

    def __getitem__(self, text: str) -> Any:
        return self._given.get(text, text)

    def __contains__(self, value: object) -> bool:
        return isinstance(value, Hashable) and id_text(value) in self._given

    def series(self, texts: pl.Series) -> pl.Series:
        if not self._given:
            return texts
        if self._are_integers:
            return texts.cast(pl.Int64)
        return pl.Series(texts.name, [self[text] for text in texts], pl.Object)

    def restore(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns = [name for name in ("id", "person", "candidate") if name in frame.columns]
        return frame.with_columns(self.series(frame[name]) for name in columns)

    def to_json(self) -> dict[str, Any]:
        for value in self._given.values():
            if not _is_plain(value):
                raise InputError(
                    f"The id {value!r:.60} cannot be saved. Relabel the nodes with text, numbers or tuples of those."
                )
        return self._given

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "GivenIds":
        return cls({text: _hashable(value) for text, value in stored.items()})


def _integers(frame: Any) -> Iterable[int]:
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    if isinstance(frame, pl.DataFrame):
        columns = [column for column in frame if column.dtype.is_integer()]
    else:
        of_pandas: list[Any] = [] if frame is None else [frame.index, *(column for _, column in frame.items())]
        columns = [column for column in of_pandas if column.name is not None and column.dtype.kind in "iu"]
    columns = [column for column in columns if column.name not in _COUNTS]
    return (int(value) for column in columns for value in set(column.to_list()) if isinstance(value, int))


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, str | int | float)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
