"""What a workspace keeps only to save time: the dense network, its views and the model.

None of it is ever migrated. It is made again whenever the code that made it differs.
"""

import hashlib
import json
import mmap
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from whomto.engine.graph.network import Network
from whomto.errors import WorkspaceError
from whomto.store.files import created
from whomto.store.packing import Packer, map_packed, unpack
from whomto.threads import in_parallel

if TYPE_CHECKING:
    from whomto.engine.ranking.model import Model

Value = TypeVar("Value")

_INDEX, _ARRAYS, _CHECKED = "index.txt", "arrays.npy", "checked.txt"


_DECIDES_A_BUILD = (
    "engine/**/*.py",
    "ingest/linkage/*.py",
    "ingest/decisions.py",
    "ingest/sources.py",
    "lists/building.py",
    "lists/warming.py",
    "store/derived.py",
    "store/packing.py",
)
"""The code between the stored tables and a stored build. A change to any other code keeps the build."""


def _fingerprint() -> str:
    digest = hashlib.sha256()
    for pattern in _DECIDES_A_BUILD:
        for file in sorted(Path(__file__).parents[1].glob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


ENGINE = _fingerprint()


class DamagedError(WorkspaceError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"Files in {folder} are damaged or missing. Run `whomto build --full` to make them again.")


class Lazy(Mapping[str, Value]):
    """Loads the value of each entry of an index when it is first asked for."""

    def __init__(self, index: Mapping[str, Any], load: Callable[[str], Value]) -> None:
        self._index, self._load = index, load
        self._loaded: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)


def save_network(folder: Path, network: Network) -> None:
    checksums = {}
    for name, table in network.tables.items():
        _compact(table).write_ipc(encoded := BytesIO(), compression="uncompressed")
        with created(folder / f"{name}.arrow") as file:
            file.write(encoded.getbuffer())
        checksums[name] = zlib.crc32(encoded.getbuffer())
    _write_index(folder, {"link_kind": network.link_kind, "tables": checksums})


def _compact(table: pl.DataFrame) -> pl.DataFrame:
    """Polars' texts point into shared buffers, which it writes whole: with the rows that were left out or erased."""
    if texts := [name for name, dtype in table.schema.items() if dtype == pl.String]:
        table.select(texts).write_parquet(encoded := BytesIO(), compression="uncompressed", statistics=False)
        table = table.with_columns(pl.read_parquet(encoded.getvalue()))
    return table.rechunk()


def open_network(folder: Path, views: Mapping[str, Any] | None = None) -> Network:
    with _reading(folder):
        index = _read_index(folder)
        mapped = {name: _map(folder / f"{name}.arrow") for name in index["tables"]}

    def table(name: str) -> pl.DataFrame:
        if zlib.crc32(encoded := mapped[name][:]) != index["tables"][name]:
            raise DamagedError(folder)
        return pl.read_ipc(encoded).rechunk()

    return Network(Lazy(mapped, table), index["link_kind"], [views or {}])


def save_build(folder: Path, model: "Model", views: Mapping[str, Any]) -> None:
    packer = Packer()
    index = {"model": packer.layout(model), "views": {name: packer.layout(view) for name, view in views.items()}}

    def write() -> None:
        with created(folder / _ARRAYS) as file:
            packer.write(file)

    _, checksum = in_parallel(call, [write, packer.checksum])
    _write_index(folder, index | {"checksum": checksum})
    _note_checked(folder)


def open_build(folder: Path) -> tuple["Model", Mapping[str, Any]]:
    """The model, and the views of the network that it was built on."""
    with _reading(folder):
        index, packed = _read_index(folder), map_packed(folder / _ARRAYS)
        if not _was_checked(folder):
            if zlib.crc32(packed.data) != index["checksum"]:
                raise DamagedError(folder)
            _note_checked(folder)
        return unpack(index["model"], packed), Lazy(index["views"], lambda name: unpack(index["views"][name], packed))


def _was_checked(folder: Path) -> bool:
    """Reading the arrays takes too long for each command. So they are checked once a day, and if copied or touched."""
    with suppress(OSError):
        is_recent = time.time() - (folder / _CHECKED).stat().st_mtime < 86_400
        return is_recent and (folder / _CHECKED).read_bytes() == _last_change(folder / _ARRAYS)
    return False


def _note_checked(folder: Path) -> None:
    with suppress(OSError), created(folder / _CHECKED) as file:  # The workspace may be read-only.
        file.write(_last_change(folder / _ARRAYS))


def _last_change(path: Path) -> bytes:
    about = path.stat()
    return b"%d %d" % (about.st_mtime_ns, about.st_ctime_ns)


def _write_index(folder: Path, index: dict[str, Any]) -> None:
    """The first line is a checksum of the second."""
    text = json.dumps(index | {"sizes": {file.name: file.stat().st_size for file in folder.iterdir()}}).encode()
    with created(folder / _INDEX) as file:
        file.write(b"%d\n%s" % (zlib.crc32(text), text))


def _read_index(folder: Path) -> dict[str, Any]:
    """Kernels do not check bounds, so a file of the wrong size must never reach them."""
    checksum, _, text = (folder / _INDEX).read_bytes().partition(b"\n")
    index = json.loads(text)
    sizes = {name: (folder / name).stat().st_size for name in index["sizes"]}
    if int(checksum) != zlib.crc32(text) or sizes != index["sizes"]:
        raise DamagedError(folder)
    return index


def _map(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, EOFError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(folder) from error
