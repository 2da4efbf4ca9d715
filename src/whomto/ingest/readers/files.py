"""From files, folders and zips to other systems' exports and to sheets."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from whomto.errors import InputError
from whomto.ingest.readers import graphml, limits
from whomto.ingest.readers.archives import open_archive
from whomto.ingest.readers.delimited import read_delimited
from whomto.ingest.readers.export import Export, FileReader, Options, SheetReader
from whomto.ingest.readers.frames import read_parquet
from whomto.ingest.readers.headings import positions_of
from whomto.ingest.readers.recognition import headings_in
from whomto.ingest.readers.sheet import ColumnRead, Sheet
from whomto.ingest.readers.streams import AnyPath, read_head, readable
from whomto.notes import examples

_DELIMITED = (".csv", ".tsv", ".txt", ".gz", ".edges", ".edgelist")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_HIDDEN = (".", "~$", "__MACOSX")  # ~$ starts the lock file of an open workbook.


@cache
def _formats() -> list[object]:
    """Return the modules that may be readers. They are loaded only here, since frames do not need them."""
    packages = [import_module(f"{__package__}.{name}") for name in ("company", "conference")]
    names = [module.name for package in packages for module in iter_modules(package.__path__, f"{package.__name__}.")]
    return [import_module(name) for name in names]


class Search:
    """One pass over the paths. It yields the plain sheets, and keeps what a reader recognises for `exports`."""

    def __init__(self, options: Options, notes: list[str], archives: ExitStack) -> None:
        self._options, self._notes, self._archives = options, notes, archives
        self._paths: dict[FileReader, list[AnyPath]] = {one: [] for one in _formats() if isinstance(one, FileReader)}
        self._sheets: dict[SheetReader, list[Sheet]] = {one: [] for one in _formats() if isinstance(one, SheetReader)}
        self._claims = 0
        self._named: set[Path] = set()
        self._seen: set[Path | str] = set()
        self._headers: list[list[str]] = []
        self._columns: list[list[ColumnRead]] = []

    def columns(self) -> list[ColumnRead]:
        """Return what each column was taken for, in the sheets read so far."""
        return [column for columns in self._columns for column in columns]

    def sheets(self, paths: Sequence[Path]) -> Iterator[Sheet]:
        paths = [Path(os.path.expanduser(path)) for path in paths]  # noqa: PTH111 Path's own raises on ~$lock.xlsx.
        self._named = {path.resolve() for path in paths}
        for path in paths:
            with readable(str(path)):
                if not path.exists():
                    raise InputError(f"{path} does not exist. Check the path.")
            yield from self._visit(path)
        self._check_headings()

    def exports(self) -> list[Export]:
        exports = []
        for reader, paths in self._paths.items():
            if paths:
                with readable(str(paths[0])):
                    exports.append(reader.read(paths, self._options))
        for sheet_reader, sheets in self._sheets.items():
            if sheets:
                with readable(sheets[0].name):
                    exports.append(sheet_reader.read_sheets(sheets, self._options))
        return exports

    def _visit(self, path: AnyPath) -> Iterator[Sheet]:
        with readable(str(path)):
            if not self._is_new(path):
                return
            if not _is_container(path):
                yield from self._file(path, self._notes)
                return
            for inside in self._contents(path):
                if _is_container(inside):
                    self._exports_within(inside)
                else:
                    yield from self._visit(inside)

    def _is_new(self, path: AnyPath) -> bool:
        place = path.resolve() if isinstance(path, Path) else str(path)
        is_new = place not in self._seen
        self._seen.add(place)
        return is_new

    def _contents(self, folder: AnyPath) -> list[AnyPath]:
        """List a folder or zip, below any wrapper folders. Return nothing if a reader takes it as a whole."""
        for _ in range(limits.MAX_WRAPPERS + 1):
            if isinstance(folder, Path) and not folder.is_dir():
                folder = zipfile.Path(self._archives.enter_context(open_archive(folder)))
            if reader := self._claim(folder, b""):
                self._note_strays(folder, reader)
                return []
            inside: list[AnyPath] = [path for path in folder.iterdir() if not path.name.startswith(_HIDDEN)]
            if len(inside) != 1 or not _is_container(inside[0]):
                return sorted(inside, key=str)
            folder = inside[0]
            if not self._is_new(folder):
                return []
        raise InputError(
            f"{folder} is past the limit of {limits.MAX_WRAPPERS} folders around the files. Import it directly."
        )

    def _note_strays(self, folder: AnyPath, reader: FileReader) -> None:
        """Name the sheets that somebody saved into an unpacked export, since they are not read."""
        for path in sorted(folder.iterdir()) if isinstance(folder, Path) else ():
            is_sheet = path.is_file() and path.suffix.lower() in (".csv", ".xlsx") and not path.name.startswith(_HIDDEN)
            if is_sheet and path.resolve() not in self._named and not reader.recognises(path, read_head(path)):
                self._notes.append(f"{path} was left out: it is inside an export. To read it, import it by name.")

    def _exports_within(self, folder: AnyPath) -> None:
        """A folder or zip beside other files counts only for its exports: plain tables there may be old copies."""
        if isinstance(folder, Path) and folder.resolve() in self._named:
            return
        try:
            with readable(str(folder)):
                files = self._contents(folder)
                before = self._claims
                sheets = [sheet for path in files if self._is_nested_file(path) for sheet in self._file(path, [])]
        except InputError as error:
            self._notes.append(f"{folder} was left out: {error}")
            return
        if files and before == self._claims:
            self._notes.append(
                f"{folder} was left out: it is not a known export. To read its tables, import it by name."
            )
        elif sheets:
            names = examples(sheet.name for sheet in sheets)
            self._notes.append(
                f"{folder}: left out {names}, which are not part of the export. To read them, import them by name."
            )

    def _is_nested_file(self, path: AnyPath) -> bool:
        is_named = isinstance(path, Path) and path.resolve() in self._named
        return path.is_file() and not is_named and self._is_new(path)

    def _file(self, path: AnyPath, notes: list[str]) -> Iterator[Sheet]:
        for sheet in self._sheets_in(path, notes):
            self._headers.append(sheet.header)
            self._columns.append(sheet.columns)
            if reader := next((reader for reader in self._sheets if reader.recognises_sheet(sheet)), None):
                self._sheets[reader].append(sheet)
                self._claims += 1
            else:
                yield sheet

    def _sheets_in(self, path: AnyPath, notes: list[str]) -> list[Sheet]:
        ending, mapped = path.suffix.lower(), headings_in(self._options.columns)
        if ending in (".xlsx", ".xlsm"):
            from whomto.ingest.readers.excel import read_excel

            return read_excel(path, notes, mapped)
        if ending == ".parquet":
            return [read_parquet(path)]
        if ending == ".zip":
            notes.append(f"{path} was left out: it is a zip in a zip. Unpack the outer one, and import its folder.")
            return []
        head = read_head(path) if path.is_file() else b""
        if path.is_file() and self._claim(path, head):
            return []
        if graphml.recognises(head):
            return graphml.read_graph(path)
        # Some sites call their tab-separated text .xls.
        is_text = ending == ".xls" and b"\t" in head.partition(b"\n")[0] and b"\0" not in head
        if is_text or (ending in _DELIMITED and not path.name.lower().endswith(".tar.gz")):
            return [read_delimited(path, self._options.encoding, mapped)]
        if ending in _OTHER_WORKBOOKS:
            notes.append(f"{path} was left out: this kind of workbook is not read. Save it as .xlsx or CSV.")
        else:
            notes.append(
                f"{path} was left out: it is no table (.csv, .tsv, .txt, .xlsx, .parquet), GraphML or a known export."
            )
        return []

    def _check_headings(self) -> None:
        """A mistyped heading would silently leave its column empty."""
        for heading in headings_in(self._options.columns):
            if not any(positions_of(heading, header) for header in self._headers):
                headings = list(dict.fromkeys(other for header in self._headers for other in header if other))
                close = get_close_matches(heading, headings, 1)
                hint = (
                    f"Did you mean {close[0]!r}?" if close else f"The headings are: {examples(headings, 30) or 'none'}."
                )
                raise InputError(f"The mapping is wrong: no sheet has the heading {heading!r}. {hint}")

    def _claim(self, path: AnyPath, head: bytes) -> FileReader | None:
        reader = next((reader for reader in self._paths if reader.recognises(path, head)), None)
        if reader:
            self._paths[reader].append(path)
            self._claims += 1
        return reader


def _is_container(path: AnyPath) -> bool:
    return path.is_dir() or (isinstance(path, Path) and path.suffix.lower() == ".zip")
