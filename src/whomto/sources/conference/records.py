"""What the readers of JSON and of bibliographies share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import unescape
from typing import Any

import msgspec

from whomto.errors import InputError
from whomto.network.tables import Tables
from whomto.sources import limits
from whomto.sources.opening import AnyPath, read_bytes, table
from whomto.sources.streams import as_utf8

Row = dict[str, Any]

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s;]+")
_TAG = re.compile(r"</?(i|b|em|sub|sup|scp|span|p|(mml|jats):\w+)( [^<>]*)?>", re.I)


def is_json(head: bytes) -> bool:
    return head.lstrip()[:1] in (b"{", b"[")


def decoded(path: AnyPath, encoding: str | None, shape: Any, system: str) -> Iterator[Any]:
    """The records of a document, a list, JSON lines or saved pages. Fields that `shape` lacks are never held."""
    data = as_utf8(str(path), read_bytes(path, limits.MAX_JSON_BYTES), encoding, [])
    try:
        values = msgspec.json.Decoder(shape | list[shape], strict=False).decode_lines(data)
    except RecursionError:
        raise InputError(f"{path} is past the limit on nesting in JSON. Export it again.") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not JSON as {system} writes it: {error}. Download it again.") from None
    for value in values:
        yield from value if isinstance(value, list) else [value]


def line(text: str | None) -> str | None:
    return " ".join(text.split()) or None if text else None


def without_markup(text: str | None) -> str | None:
    """Publishers leave HTML in titles."""
    return line(unescape(_TAG.sub("", text))) if text else None


def author_name(text: str | None) -> str | None:
    """Without the `;` that parts authors."""
    return line(text and text.replace(";", " "))


def doi(text: str | None) -> str | None:
    """One spelling, so that a paper has one id in every source."""
    return found[0].lower() if text and (found := _DOI.search(text)) else None


def year(value: int | str | None) -> int | None:
    return int(found[0]) if (found := re.search(r"(?<![0-9])[12][0-9]{3}(?![0-9])", str(value))) else None


def fact(person: str, relation: str, entity: str, kind: str, source: str, *years: int | None) -> Row:
    """`years` are the first and the last."""
    dated = dict(zip(("year", "end_year"), years, strict=False))
    return {"person": person, "relation": relation, "entity": entity, "entity_type": kind, "source": source, **dated}


def tables(**rows: Sequence[Mapping[str, Any]]) -> Tables:
    return {name: table(name, some) for name, some in rows.items() if some}
