"""CSV and TSV files, plain or gzipped."""

import codecs
import csv
import gzip
import io
from contextlib import suppress
from pathlib import Path

import polars as pl

from whomto.errors import InputError
from whomto.network.notes import counted
from whomto.sources import limits
from whomto.sources.headers import HEADER_WITHIN, find_header
from whomto.sources.sheet import Sheet

_SEPARATORS = ",;\t|"
_BLOCK_ROWS = 50_000
_HEAD_BYTES = 100_000  # under the csv module's limit on a cell


def read_delimited(path: Path, encoding: str | None) -> Sheet:
    name, notes = str(path), list[str]()
    data = _as_utf8(name, _unpack(path), encoding, notes)
    if b"\r" in data[:_HEAD_BYTES]:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = data[:_HEAD_BYTES].decode(errors="ignore").split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    heads = {
        separator: [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
        for separator in _SEPARATORS
    }
    separator = max(heads, key=lambda separator: find_header(heads[separator])[1])
    above = find_header(heads[separator])[0]
    body = data.split(b"\n", above)[-1]
    head = io.StringIO(body[:_HEAD_BYTES].decode(errors="ignore"), newline="")
    header = next(csv.reader(head, delimiter=separator, skipinitialspace=True), [])
    limits.check(name, len(header), limits.MAX_COLUMNS, "columns")

    def load() -> pl.DataFrame:
        rows = _parse_regular(body, separator)
        if rows is None or rows.width != len(header):
            rows = _parse_irregular(name, body, separator, len(header), above + 1, notes)
        return rows.slice(1)

    return Sheet(name, path.name.removesuffix(path.suffix), header, load, above + 2, notes)


def _unpack(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    limit = limits.unpacked_limit(path.stat().st_size)
    unpacked = io.BytesIO()
    with gzip.open(path) as packed:
        while unpacked.write(packed.read(2**24)):
            limits.check(str(path), unpacked.tell(), limit, "bytes unpacked")
    return unpacked.getvalue()


def _as_utf8(name: str, data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    wide = b"\0" in data  # of the three encodings, only UTF-16 has zero bytes
    if encoding is None and not wide:
        # Valid UTF-8 is UTF-8. charset-normalizer takes some short Chinese text for Windows-1252.
        with suppress(UnicodeDecodeError):
            if data.isascii() or data.decode():
                return data.removeprefix(codecs.BOM_UTF8)
    if encoding is None:
        from charset_normalizer import from_bytes

        allowed = ["utf_8", "utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
        match = from_bytes(data, cp_isolation=allowed, threshold=1, preemptive_behaviour=False).best()
        encoding = match.encoding if match else "utf_8"
        if encoding == "cp1252":
            notes.append(f"{name}: read as Windows-1252. If names look wrong, pass --encoding.")
    try:
        data = data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise InputError(f"{encoding!r} is no known encoding. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, row {row}: this is not {encoding} text. Save it as UTF-8, or pass --encoding."
        ) from None
    if b"\0" in data:
        row = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(f"{name}, row {row}: a zero byte, so this is not text. Save it as CSV in UTF-8.")
    return data


def _parse_regular(body: bytes, separator: str) -> pl.DataFrame | None:
    """All rows, by Polars; None unless each has the header's width and quotes in the standard way."""
    quoted = b'"' in body
    if quoted and f'{separator} "'.encode() in body:
        return None
    try:
        rows = pl.read_csv(body, has_header=False, infer_schema=False, separator=separator)
    except pl.exceptions.PolarsError:
        return None
    if rows.to_series(-1).has_nulls():  # Polars pads short rows without a word, so count the separators
        inside = pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())
        between = body.count(separator.encode()) - (rows.select(inside).item() if quoted else 0)
        filled = rows.select(pl.any_horizontal(pl.all().is_not_null()).sum()).item()
        if between != filled * (rows.width - 1):
            return None
    return rows


def _parse_irregular(
    name: str, body: bytes, separator: str, width: int, first_row: int, notes: list[str]
) -> pl.DataFrame:
    """All rows, by the csv module, which is slower but takes stray quotes and says where it fails."""
    text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    schema = {str(at): pl.String for at in range(width)}
    blocks, block, short = [], [], []
    number = first_row - 1
    try:
        for number, row in enumerate(reader, first_row):
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"{name}, row {number}: {len(row)} cells, but the header has {width}. "
                    f"Put quotes around text that contains {separator!r}, or remove the extra cells."
                )
            if len(row) < width and "".join(row).strip():
                short.append(number)
            block.append(row[:width] + [""] * (width - len(row)))
            if len(block) == _BLOCK_ROWS:
                blocks.append(pl.DataFrame(block, schema, orient="row"))
                block = []
    except csv.Error:
        raise InputError(
            f"{name}, row {number + 1}: a cell opens a quote and does not end with one. "
            'Close the quote, and write a quote inside a cell as "".'
        ) from None
    if short:
        notes.append(
            f"{name}: {counted(len(short), 'row')} had fewer cells than the header (first: row {short[0]}); "
            "the last cells count as empty."
        )
    return pl.concat([*blocks, pl.DataFrame(block, schema, orient="row")])
