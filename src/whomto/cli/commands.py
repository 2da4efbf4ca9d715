"""Each command parses, calls the API and prints."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import whomto
from whomto.cli import options as o
from whomto.cli import printing
from whomto.cli.terminal import console, print_json, progress_bar, tell
from whomto.errors import InputError
from whomto.network.notes import counted
from whomto.threads import set_threads

if TYPE_CHECKING:
    from whomto.workspace import Workspace
    from whomto.workspace.recommender import ListOptions

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"whomto {whomto.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    _: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Whom to meet in a company or at a conference, and why. Start with `whomto demo`."""


@contextmanager
def _opened(folder: Path, threads: int | None) -> Iterator["Workspace"]:
    set_threads(threads)
    with progress_bar() as progress:
        yield whomto.Workspace(folder, progress=progress)


@app.command()
def demo(
    kind: Annotated[Literal["company", "conference"], Argument()] = "company",
    people: Annotated[int | None, Option(metavar="N", help="Up to a million.")] = None,
    folder: Annotated[Path, Option("-w", "--workspace", metavar="DIR", help="Its folder.")] = Path("whomto-demo"),
    threads: o.Threads = None,
) -> None:
    """Make up a company or a conference, and show one list."""
    with _opened(folder, threads) as workspace:
        imported = workspace.import_demo(kind, people)
        workspace.build("auto", full=True)
        person = workspace.who(workspace.example())
        found = workspace.recommend(person["id"])
    print(f"This {kind} of {counted(imported.people, 'person', 'people')} is made up: names, links and all.\n")
    printing.print_list(person, found)
    someone = [person["id"], *found["candidate"].head(1)]
    steps = [["why", *someone], ["feedback", *someone, "--knows"]] if found.height else []
    steps += [["recommend", person["id"], "--goal", "discover"], ["recommend", "--all", "--out", "lists.csv"]]
    print("\nTry next (with `uv run` in front, if that is how you started this):")
    for step in [*steps, ["evaluate", "--report", "report.html"]]:
        print(" ", shlex.join(["whomto", *step, "-w", str(folder)]))
    print("And with your own data:\n  whomto import FOLDER")


@app.command("import")
def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="CSV, Excel or Parquet files, or folders.")],
    source: Annotated[
        str | None, Option(metavar="NAME", help="Replace this source and add to the others, not table for table.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Unless UTF-8, UTF-16 or Windows-1252.")] = None,
    dates: Annotated[Literal["day-first", "month-first"] | None, Option(help="How to read 01/02/2024.")] = None,
    as_json: o.Json = False,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Read tables into the workspace."""
    with _opened(folder, threads) as workspace:
        imported = workspace.import_(*paths, source=source, encoding=encoding, dates=dates)
    print_json(asdict(imported)) if as_json else printing.print_import(imported)


@app.command()
def build(
    method: Annotated[str | None, Option(metavar="NAME", help="auto, sensor, rsr, ... It is remembered.")] = None,
    weight: Annotated[list[str] | None, Option(metavar="NAME=N", help="For cn3, such as academic=2.")] = None,
    full: Annotated[bool, Option("--full", help="Train even if the model is still fresh.")] = False,
    as_json: o.Json = False,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Train the model, or refresh the lists with the one there is."""
    weights = dict(map(_weight, weight or []))
    with _opened(folder, threads) as workspace:
        built = workspace.build(method, weights=weights, full=full)
    print_json(asdict(built)) if as_json else printing.print_build(built)


def _weight(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        return name.strip(), float(number)
    except ValueError:
        raise InputError(f"'{text}' is no weight. Write it like academic=2.") from None


@app.command()
def recommend(
    person: Annotated[str | None, Argument(help="An id, an e-mail or a name.")] = None,
    everybody: Annotated[bool, Option("--all", help="Everybody's lists.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="With --all: a .csv, .parquet or .jsonl file.")] = None,
    k: o.Length = 10,
    goal: o.Goal = "connect",
    include_known: o.IncludeKnown = False,
    same: o.Same = None,
    other: o.Other = None,
    group: o.Group = None,
    as_json: o.Json = False,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Show whom PERSON should meet, or write everybody's lists."""
    if everybody == (person is not None) or (out and not everybody):
        raise InputError("Ask for one list with `recommend PERSON`, or for all with `recommend --all --out FILE`.")
    asked = _list_options(k, goal, include_known, same, other, group)
    with _opened(folder, threads) as workspace:
        if person is None:
            written = workspace.write_all(out or sys.stdout.buffer, json_lines=as_json, **asked)
        else:
            found, about = workspace.recommend(person, **asked), workspace.who(person)
            advice = "" if found.height else workspace.advice(person, **asked)
    if person is None:
        print_json(asdict(written)) if as_json and out else printing.tell_written(written, out)
        return
    if as_json:
        print_json(found.to_dicts())
    elif found.height:
        printing.print_list(about, found)
    if advice:
        tell(advice)


@app.command()
def why(
    person: o.Person,
    candidate: o.Candidate,
    k: o.Length = 10,
    goal: o.Goal = "connect",
    include_known: o.IncludeKnown = False,
    same: o.Same = None,
    other: o.Other = None,
    group: o.Group = None,
    as_json: o.Json = False,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Show why B is in A's list, or is not."""
    with _opened(folder, threads) as workspace:
        answer = workspace.why(person, candidate, **_list_options(k, goal, include_known, same, other, group))
        about = workspace.who(person)
    print_json(answer.to_dict()) if as_json else printing.print_why(about, answer)


def _list_options(
    k: int, goal: o.Goal, include_known: bool, same: list[str] | None, other: list[str] | None, group: str | None
) -> "ListOptions":
    filters: ListOptions = {"same": same or (), "other": other or (), "group": group}
    return {"k": k, "goal": goal, "include_known": include_known, **filters}


@app.command()
def feedback(
    person: o.Person,
    candidate: o.Candidate,
    knows: Annotated[bool, Option("--knows", help="A knows B, who then stays out of A's list.")] = False,
    interested: Annotated[bool, Option("--interested", help="A would like to meet B.")] = False,
    not_interested: Annotated[bool, Option("--not-interested", help="B stays out of A's list.")] = False,
    clear: Annotated[bool, Option("--clear", help="Take the verdict back.")] = False,
    comment: Annotated[str | None, Option(metavar="TEXT", help="Kept with the verdict.")] = None,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Record what A says of B. It holds at once."""
    flags: dict[Literal["knows", "interested", "not-interested", "clear"], bool]
    flags = {"knows": knows, "interested": interested, "not-interested": not_interested, "clear": clear}
    verdicts = [verdict for verdict, given in flags.items() if given]
    if len(verdicts) > 1 or (not verdicts and comment is None):
        raise InputError("Give one of --knows, --interested, --not-interested and --clear, or --comment TEXT.")
    with _opened(folder, threads) as workspace:
        workspace.feedback(person, candidate, next(iter(verdicts), None), comment=comment)
    tell("Recorded.")


@app.command()
def evaluate(
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report with charts.")] = None,
    method: Annotated[list[str] | None, Option(metavar="NAME", help="Test only these; may be repeated.")] = None,
    as_json: o.Json = False,
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Test the lists against the workspace's own history."""
    from whomto.cli.evaluation import print_evaluation

    with _opened(folder, threads) as workspace:
        evaluation = workspace.evaluate(method, report=report)
    print_json(evaluation.to_dict()) if as_json else print_evaluation(evaluation, console())
    if report:
        tell(f"\nThe report is in {report}.")


@app.command()
def export(
    graph: Annotated[Path, Option(metavar="FILE.graphml", help="Where to write the graph.")],
    folder: o.Folder = o.DATA,
    threads: o.Threads = None,
) -> None:
    """Write the public part of the network for Gephi."""
    with _opened(folder, threads) as workspace:
        workspace.export(graph=graph)
    tell(f"The graph is in {graph}.")
