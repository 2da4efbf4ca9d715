"""Each command parses, calls the API and prints."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whomto.cli.terminal import progress_bar, tell
from whomto.threads import set_threads

if TYPE_CHECKING:
    from whomto.workspace import Workspace

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Folder = Annotated[Path, typer.Option("-w", "--workspace", envvar="WHOMTO_WORKSPACE")]
_DATA = Path("whomto-data")


@contextmanager
def _opened(folder: Path, threads: int | None) -> Iterator["Workspace"]:
    set_threads(threads)
    from whomto.workspace import Workspace

    with progress_bar() as progress:
        yield Workspace(folder, progress=progress)


@app.command("import")
def import_(paths: list[Path], folder: Folder = _DATA, threads: int | None = None) -> None:
    with _opened(folder, threads) as workspace:
        print(workspace.import_(*paths))


@app.command()
def build(method: str | None = None, folder: Folder = _DATA, threads: int | None = None) -> None:
    with _opened(folder, threads) as workspace:
        print(workspace.build(method))


@app.command()
def recommend(
    everybody: Annotated[bool, typer.Option("--all")] = False,
    k: Annotated[int, typer.Option("-k")] = 10,
    out: Path | None = None,
    folder: Folder = _DATA,
    threads: int | None = None,
) -> None:
    with _opened(folder, threads) as workspace:
        tell(str(workspace.write_all(out or sys.stdout.buffer, k=k)))
