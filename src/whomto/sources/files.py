"""From files and folders to sheets, by each file's ending."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from whomto.errors import InputError
from whomto.sources import limits
from whomto.sources.delimited import read_delimited
from whomto.sources.frames import read_parquet
from whomto.sources.sheet import Sheet


def read_sheets(paths: Sequence[Path], encoding: str | None, notes: list[str]) -> Iterator[Sheet]:
    for path in _list_files(paths):
        with readable(str(path)):
            yield from _read_file(path, encoding, notes)


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a library's failure to read into a message."""
    try:
        yield
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"{name} cannot be read: {cause}. Check it, or export it again.") from error


def _list_files(paths: Sequence[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        with readable(str(path)):
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
            # Names that start with ~$ are the lock files of open workbooks.
            for file in sorted(path.iterdir()) if path.is_dir() else [path]:
                if file == path or not file.name.startswith((".", "~$")):
                    files.setdefault(file.resolve(), file)
    return list(files.values())


def _read_file(path: Path, encoding: str | None, notes: list[str]) -> list[Sheet]:
    ending = path.suffix.lower()
    if path.is_dir():
        notes.append(f"{path} was left out: it is a folder in a folder. Name it too if you want it read.")
        return []
    if ending not in (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".parquet") or path.match("*.tar.gz"):
        notes.append(f"{path} was left out: it is not a .csv, .tsv, .txt, .gz, .xlsx or .parquet file.")
        return []
    limits.check(str(path), path.stat().st_size, limits.MAX_BYTES, "bytes")
    if ending == ".xlsx":
        from whomto.sources.excel import read_excel

        return read_excel(path, notes)
    return [read_parquet(path) if ending == ".parquet" else read_delimited(path, encoding)]
