"""The commands that change which data a workspace holds."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from whomto.cli import show
from whomto.cli.opening import opened
from whomto.cli.options import DEFAULT_FOLDER, Folder, Json, Threads
from whomto.cli.terminal import print_json

if TYPE_CHECKING:
    pass

app = Typer()


@app.command("import")
def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="CSV, Excel or Parquet files, or their folder.")],
    source: Annotated[
        str | None, Option(metavar="NAME", help="Replace all of this source, and add to the others.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Unless UTF-8, UTF-16 or Windows-1252.")] = None,
    dates: Annotated[Literal["day-first", "month-first"] | None, Option(help="How to read 03/04/2025.")] = None,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Read tables. Each replaces the same table."""
    with opened(folder, threads) as workspace:
        imported = workspace.import_(*paths, source=source, encoding=encoding, dates=dates)
    if as_json:
        print_json(asdict(imported))
    else:
        show.imported(imported)
