"""From files, folders and zips to other systems' exports and to sheets."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from whomto.errors import InputError
from whomto.sources.archives import open_archive
from whomto.sources.delimited import read_delimited
from whomto.sources.export import Export, Options
from whomto.sources.frames import read_parquet
from whomto.sources.sheet import Sheet
from whomto.sources.streams import AnyPath, read_head, readable

_DELIMITED = (".csv", ".tsv", ".txt", ".gz")
_HIDDEN = (".", "~$", "__MACOSX")  # ~$ starts the lock file of an open workbook.


def _formats() -> list[ModuleType]:
    formats = []
    for package in ("company", "conference"):
        with suppress(ImportError, AttributeError):
            formats += import_module(f"whomto.sources.{package}").FORMATS
    return formats


class Search:
    """One pass over the paths. It yields the plain sheets, and keeps what a format recognises for `exports`."""

    def __init__(self, options: Options, notes: list[str], archives: ExitStack) -> None:
        self._options, self._notes, self._archives = options, notes, archives
        self._formats = _formats()
        self._paths: dict[ModuleType, list[Any]] = {}
        self._sheets: dict[ModuleType, list[Any]] = {}
        self._seen: set[Path] = set()

    def sheets(self, paths: Sequence[Path]) -> Iterator[Sheet]:
        for path in map(Path, paths):
            with readable(str(path)):
                if not path.exists():
                    raise InputError(f"{path} does not exist. Check the path.")
            yield from self._visit(path, 0)

    def exports(self) -> list[Export]:
        exports = []
        for module in self._formats:
            if paths := self._paths.get(module):
                with readable(str(paths[0])):
                    exports.append(module.read(paths, self._options))
            if sheets := self._sheets.get(module):
                with readable(sheets[0].name):
                    exports.append(module.read_sheets(sheets, self._options))
        return exports

    def _visit(self, path: AnyPath, depth: int) -> Iterator[Sheet]:
        """`depth` is 0 for what the user named, 1 for what is in it, and so on."""
        with readable(str(path)):
            if isinstance(path, Path):
                if path.resolve() in self._seen:
                    return
                self._seen.add(path.resolve())
            if path.is_dir():
                yield from self._folder(path, depth)
            elif isinstance(path, Path) and path.suffix.lower() == ".zip":
                yield from self._folder(zipfile.Path(self._archives.enter_context(open_archive(path))), 0)
            else:
                yield from self._file(path)

    def _folder(self, folder: AnyPath, depth: int) -> Iterator[Sheet]:
        if self._claim(folder, b""):
            return
        inside: list[AnyPath] = sorted(
            (path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)), key=str
        )
        if len(inside) == 1 and inside[0].is_dir():  # a wrapper
            yield from self._visit(inside[0], depth)
        elif depth == 0:
            for path in inside:
                yield from self._visit(path, 1)
        else:
            self._notes.append(f"{folder} was left out: it is a folder in a folder. Name it too if you want it read.")

    def _file(self, path: AnyPath) -> Iterator[Sheet]:
        ending = path.suffix.lower()
        if ending == ".xlsx":
            from whomto.sources.excel import read_excel

            sheets = read_excel(path, self._notes)
        elif ending == ".parquet":
            sheets = [read_parquet(path)]
        elif self._claim(path, read_head(path, self._options.encoding)):
            return
        elif ending in _DELIMITED and not path.name.lower().endswith(".tar.gz"):
            sheets = [read_delimited(path, self._options.encoding)]
        else:
            self._notes.append(f"{path} was left out: it is no table (.csv, .xlsx, .parquet) and no known export.")
            return
        for sheet in sheets:
            for module in self._formats:
                if hasattr(module, "recognises_sheet") and module.recognises_sheet(sheet):
                    self._sheets.setdefault(module, []).append(sheet)
                    break
            else:
                yield sheet

    def _claim(self, path: AnyPath, head: bytes) -> bool:
        for module in self._formats:
            if hasattr(module, "recognises") and module.recognises(path, head):
                self._paths.setdefault(module, []).append(path)
                return True
        return False
