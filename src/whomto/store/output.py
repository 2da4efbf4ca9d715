"""Lists into files, a block at a time."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import polars as pl

from whomto.store.files import FilePath, replaced

_ROWS_AT_ONCE = 50_000


@contextmanager
def opened(out: FilePath | BinaryIO, json_lines: bool = False) -> Iterator[Callable[[Iterable[pl.DataFrame]], None]]:
    """A function that writes all the blocks, in the format of the path's ending."""
    if isinstance(out, str | os.PathLike):
        writers = {".csv": write_csv, ".parquet": write_parquet, ".jsonl": write_json_lines}
        with replaced(out, *writers) as file:
            yield partial(writers[Path(out).suffix.lower()], file=file)
    else:
        yield partial(write_json_lines if json_lines else write_csv, file=out)


def write_csv(blocks: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """A text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers are no formulas."""
    text = pl.col(pl.String)
    has_sign = text.str.contains(r"^\s*[=+\-@]")
    is_formula = has_sign & ~text.str.contains(r"^[+-]\d+(\.\d+)?$")
    for number, rows in enumerate(_batches(blocks)):
        if any(column.any() for column in rows.select(has_sign)):
            rows = rows.with_columns(pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text).name.keep())
        rows.write_csv(encoded := BytesIO(), include_header=number == 0)
        file.write(encoded.getbuffer())


def write_json_lines(blocks: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    for rows in _batches(blocks):
        rows.write_ndjson(encoded := BytesIO())
        file.write(encoded.getbuffer())


def write_parquet(blocks: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """Polars cannot append to Parquet, so the blocks wait in files beside it."""
    with tempfile.TemporaryDirectory(prefix=".whomto-", dir=Path(file.name).parent) as scratch:
        parts = []
        for number, rows in enumerate(_batches(blocks)):
            parts.append(Path(scratch, f"{number}.parquet"))
            rows.write_parquet(encoded := BytesIO(), compression="lz4", statistics=False)
            parts[-1].write_bytes(encoded.getbuffer())
        try:
            pl.scan_parquet(parts, glob=False).sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # How Polars reports a full disk.
            raise OSError(str(error)) from error


def _batches(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small blocks joined, since each call of a writer has a fixed cost."""
    held: list[pl.DataFrame] = []
    rows = 0
    for block in blocks:
        held.append(block)
        if (rows := rows + block.height) >= _ROWS_AT_ONCE:
            yield pl.concat(held)
            held, rows = [], 0
    if held:
        yield pl.concat(held)
