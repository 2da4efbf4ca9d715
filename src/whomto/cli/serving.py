"""The commands that start the web app, and let people in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from whomto.cli.opening import opened
from whomto.cli.options import Threads
from whomto.cli.terminal import tell

if TYPE_CHECKING:
    pass

app = Typer()


@app.command()
def demo(
    kind: Annotated[Literal["company", "conference"], Argument(help="What to make up.")] = "company",
    people: Annotated[int | None, Option(metavar="N", help="How many people, up to a million.")] = None,
    folder: Annotated[
        Path, Option("-w", "--workspace", metavar="DIR", help="A new folder, or an earlier demo's.")
    ] = Path("whomto-demo"),
    threads: Threads = None,
) -> None:
    """Try whomto on made-up data."""
    from whomto.cli.tour import example_list, print_tour

    tell(f"Making up a {kind}. The first run also compiles code, which can take a minute.")
    with opened(folder, threads) as workspace:
        imported, built = workspace.import_demo(kind, people), workspace.build("auto", full=True)
        example = example_list(workspace)
    print_tour(workspace, kind, folder, imported, built, example)
