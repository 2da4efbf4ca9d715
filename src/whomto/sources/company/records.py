"""JSON as typed records. Fields that a record does not declare, such as passwords, go no further."""

import re
from typing import Annotated, Any, TypeVar, cast

import msgspec

from whomto.errors import InputError
from whomto.sources.opening import AnyPath, read_json

T = TypeVar("T")
Id = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Record(msgspec.Struct, rename=lambda name: name.replace("_", ""), gc=False):
    """Its field `job_title` reads `jobTitle`, in any letter case."""


def folder_of(path: AnyPath) -> AnyPath:
    return cast(AnyPath, path.parent)


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether this is the start of JSON that has all these keys, which are patterns."""
    return head.lstrip().startswith((b"{", b"[")) and all(
        re.search(rf'"(?:{key})"\s*:'.encode(), head, re.IGNORECASE) for key in keys
    )


def read_records(path: AnyPath, kind: type[T], encoding: str | None) -> list[T]:
    """The file's objects, be they one document, an array, lines or pages saved one after the other."""
    records: list[T] = []
    if not (documents := read_json(path, encoding)):
        raise InputError(f"{path} is empty. Export it again.")
    for document in documents:
        for value in document if isinstance(document, list) else [document]:
            try:
                records.append(msgspec.convert(_plain(value), kind, strict=False))
            except RecursionError:
                raise InputError(f"{path} is past the limit on nesting in JSON. Export it again.") from None
            except msgspec.ValidationError as error:
                raise InputError(f"{path}, record {len(records) + 1}: {error}. Export it again.") from None
    return records


def _plain(value: Any) -> Any:
    """With keys in lower case, and without nulls or the halves of characters that JSON can hold."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_plain(key).lower(): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value if item is not None]
    return value
