"""What the readers of other systems' exports share. A path is on disk or inside a zip."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from whomto.errors import InputError
from whomto.network.tables import SCHEMAS
from whomto.sources import limits
from whomto.sources.delimited import read_delimited
from whomto.sources.sheet import Sheet
from whomto.sources.streams import AnyPath, as_utf8, open_binary, read_bytes

__all__ = ["AnyPath", "open_binary", "read_bytes", "read_json", "read_text", "sheet_of", "table"]

_VALUE = re.compile(r"\S")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_DECODER = json.JSONDecoder()


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    return as_utf8(str(path), read_bytes(path), encoding, []).decode()


def read_json(path: AnyPath, encoding: str | None = None) -> list[Any]:
    """The top-level values: one for a document, more for JSON lines or pages saved one after the other."""
    text = as_utf8(str(path), read_bytes(path, limits.MAX_JSON_BYTES), encoding, []).decode()
    if _SURROGATE.search(text):  # Text cut inside an emoji leaves half of it, which no table can hold.
        text = _ESCAPES.sub(lambda escape: escape[1] or "\ufffd", text)
    values, end = [], 0
    while start := _VALUE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            raise InputError(f"{path} is past the limit on nesting in JSON. Export it again.") from None
        except ValueError as error:
            line = getattr(error, "lineno", None) or text.count("\n", 0, start.start()) + 1
            cause = getattr(error, "msg", "a number is too long")
            raise InputError(f"{path}, line {line}: this is not JSON ({cause}). Export it again.") from None
        values.append(value)
    return values


def sheet_of(path: AnyPath, encoding: str | None = None) -> Sheet:
    """A CSV file. All its cells are text."""
    return read_delimited(path, encoding)


def table(name: str, rows: Sequence[Mapping[str, Any]] | pl.DataFrame) -> pl.DataFrame:
    """The rows with exactly the columns and types of that table. Absent columns are null."""
    schema = SCHEMAS[name]
    if not isinstance(rows, pl.DataFrame):
        return pl.DataFrame(
            [pl.Series(key, [row.get(key) for row in rows], dtype, strict=False) for key, dtype in schema.items()]
        )
    absent = (
        pl.Series(key, dtype=dtype).extend_constant(None, rows.height)
        for key, dtype in schema.items()
        if key not in rows
    )
    return rows.with_columns(absent).select(pl.col(key).cast(dtype) for key, dtype in schema.items())
