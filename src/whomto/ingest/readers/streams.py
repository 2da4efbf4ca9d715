"""Bytes and text of files, on disk or inside a zip, within the limits."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from whomto.errors import Fix, InputError
from whomto.ingest.readers import limits

AnyPath = Path | zipfile.Path

_HEAD_BYTES = 2**16
_STRAYS_PER_ACCENT = 20  # Windows-1252 text seldom holds a pair of bytes that is valid UTF-8.


def folder_of(path: AnyPath) -> AnyPath:
    return cast(AnyPath, path.parent)


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a library's failure to read into a message."""
    try:
        yield
    except (OSError, EOFError, UnicodeDecodeError, zlib.error, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"{name} cannot be read: {cause}. Check it, or export it again.") from error


@contextmanager
def open_binary(path: AnyPath) -> Iterator[IO[bytes]]:
    """A file's bytes as a stream, unpacked if its name ends in .gz."""
    name = str(path)
    with readable(name):
        if isinstance(path, Path):
            size = path.stat().st_size
        else:
            member = path.root.getinfo(path.at)
            size = member.file_size
            limits.check(name, size, limits.unpacked_limit(member.compress_size), "bytes unpacked")
        limits.check(name, size, limits.MAX_BYTES, "bytes")
        with path.open("rb") if isinstance(path, Path) else path.root.open(member) as stream:
            if name.lower().endswith(".gz"):
                yield cast(IO[bytes], io.BufferedReader(_Unpacking(name, stream)))
            else:
                yield stream


class _Unpacking(io.RawIOBase):
    """gzip does not say beforehand how much it holds, so the limit goes by how much of it was read."""

    def __init__(self, name: str, packed: IO[bytes]) -> None:
        self._name, self._packed, self._stream = name, packed, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        limits.check(self._name, self._stream.tell(), limits.unpacked_limit(self._packed.tell()), "bytes unpacked")
        return count


def read_bytes(path: AnyPath, limit: int | None = None) -> bytes:
    limit = limit or limits.MAX_BYTES
    with open_binary(path) as stream:
        if isinstance(path, Path) and path.suffix.lower() != ".gz":
            limits.check(str(path), path.stat().st_size, limit, "bytes")
            return stream.read()
        unpacked = io.BytesIO()
        while unpacked.write(stream.read(2**20)):
            limits.check(str(path), unpacked.tell(), limit, "bytes unpacked")
        return unpacked.getvalue()


def read_utf8(path: AnyPath, encoding: str | None, limit: int | None = None) -> bytes:
    return as_utf8(str(path), read_bytes(path, limit), encoding, [])


def read_head(path: AnyPath) -> bytes:
    """Return the start of a file as UTF-8. Wrong accents do no harm, since formats are recognised by ASCII."""
    with open_binary(path) as stream:
        head = stream.read(_HEAD_BYTES)
    return head.decode(_encoding_of(head[:256]), "replace").encode().removeprefix(codecs.BOM_UTF8)


def as_utf8(name: str, data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """Return text as UTF-8 without a byte order mark. This is the only place where an encoding is chosen."""
    chosen = encoding or _encoding_of(data)
    if chosen == "cp1252" and not encoding:
        notes.append(f"{name}: read as Windows-1252. If names look wrong, set the option 'encoding'.")
    try:
        if chosen != "utf-8":
            data = data.decode(chosen).encode()
        elif not data.isascii():
            data.decode()  # Only to check it.
    except LookupError:
        raise InputError(f"{encoding!r} is no known encoding. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        raise InputError(
            f"this line is not {chosen} text. Type its special characters again, and save the file as UTF-8.",
            file=name,
            row=data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
            fix=Fix("If the whole file has another encoding", "encoding", ("cp1250",)),
        ) from None
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in data:
        row = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError("a zero byte, so this is not text. Save it as CSV in UTF-8.", file=name, row=row)
    return data


def _encoding_of(data: bytes) -> str:
    """Text that is mostly UTF-8 counts as UTF-8, so that one stray byte is reported and garbles nothing."""
    is_wide = data.count(b"\0", 0, _HEAD_BYTES) > 1 or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide:
        with suppress(UnicodeDecodeError):
            if data.isascii() or data.decode():
                return "utf-8"
        text = data.decode(errors="ignore")
        stray_bytes, accents = len(data) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
        if stray_bytes <= _STRAYS_PER_ACCENT * accents:
            return "utf-8"
    from charset_normalizer import from_bytes

    allowed = ["utf_16", "utf_16_le", "utf_16_be"] if is_wide else ["cp1252"]
    match = from_bytes(data, cp_isolation=allowed, threshold=1, preemptive_behaviour=False).best()
    return match.encoding if match else "utf-8"
