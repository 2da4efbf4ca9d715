"""The commands that change which data a workspace holds, and say what it holds."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer, confirm, prompt

from whomto.cli.opening import opened
from whomto.cli.options import DEFAULT_FOLDER, Folder, Json, Threads
from whomto.cli.show import new_table, row_counts, say
from whomto.cli.terminal import console, plain, print_json
from whomto.errors import ConfirmationError, InputError
from whomto.notes import counted, holdings

if TYPE_CHECKING:
    import polars as pl

    from whomto.ingest.importer import Imported
    from whomto.ingest.status import WorkspaceStatus

app = Typer()

_SAMPLES_WIDTH = 32
_MOST_SHOWN = 50  # Of each kind of duplicate.
_ROLES = {"staff": "staff list", "chat": "chat", "attendees": "attendee list", "works": "papers and authors"}


@app.command("import")
def import_(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Exports as downloaded, CSV, Excel or Parquet, or their folder.")
    ],
    source: Annotated[
        str | None, Option(metavar="NAME", help="Store the files under this name, beside the other sources.")
    ] = None,
    headings: Annotated[
        list[str] | None,
        Option("--map", metavar="COLUMN=HEADING", help='Correct a column, as in "manager_id=Boss" or "ignore=Notes".'),
    ] = None,
    kind: Annotated[
        Literal["people", "attendees", "follows", "messages"] | None,
        Option(help="Say what a sheet is, if whomto cannot tell."),
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Leave out earlier messages and posts.")] = None,
    private: Annotated[bool, Option("--private", help="Read private channels and direct messages too.")] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The files' encoding, if names look wrong.")] = None,
    dates: Annotated[Literal["day-first", "month-first"] | None, Option(help="How to read 03/04/2025.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask before removing many people or rows.")] = False,
    replace: Annotated[bool, Option("--replace", help="Forget this source's earlier messages and --map.")] = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Read exports and sheets. A new file replaces the earlier one of its kind."""
    columns = _columns(headings or [])

    def run(**answers: Any) -> "Imported":
        with opened(folder, threads) as workspace:
            read = partial(workspace.import_, encoding=encoding, columns=columns, since=since, **answers)
            return read(*paths, source=source, private=private, dry_run=dry_run, replace=replace)

    summary = asking(run, force=yes, kind=kind, dates=dates)
    if as_json:
        print_json(asdict(summary))
    else:
        _print_imported(summary, dry_run)


@app.command()
def status(as_json: Json = False, folder: Folder = DEFAULT_FOLDER, threads: Threads = None) -> None:
    """Show what is imported, and which data would improve the lists."""
    with opened(folder, threads) as workspace:
        found = workspace.status()
    if as_json:
        print_json(asdict(found))
    else:
        _print_status(found)


@app.command()
def remove(
    source: Annotated[str, Argument(metavar="SOURCE", help="As `whomto status` names it.")],
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Take a source out of the workspace."""
    with opened(folder, threads) as workspace:
        summary = workspace.remove(source)
    if as_json:
        print_json(asdict(summary))
    else:
        say(f"Removed {row_counts(summary.replaced)}.")
        print_outcome(summary)


@app.command()
def duplicates(
    decided: Annotated[bool, Option("--decided", help="List the past decisions instead.")] = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """List the people and entities that may be the same."""
    with opened(folder, threads) as workspace:
        rows = workspace.duplicates(decided=decided, details=not as_json)
    if as_json:
        print_json(rows.to_dicts())
    else:
        _print_duplicates(rows, decided)


@app.command()
def resolve(
    left: Annotated[str | None, Argument(metavar="A", help="As `whomto duplicates` shows it.")] = None,
    right: Annotated[str | None, Argument(metavar="B", help="The other person or entity.")] = None,
    different: Annotated[
        bool, Option("--different", help="They are different. Without B: A is nobody on the list.")
    ] = False,
    undo: Annotated[bool, Option("--undo", help="Take the decision on A and B back.")] = False,
    entity: Annotated[bool, Option("--entity", help="A and B are entities, such as universities.")] = False,
    namesakes: Annotated[bool, Option("--namesakes", help="Join every pair whose full name nobody else has.")] = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Say whether A and B are one and the same."""
    if (left is None) != namesakes or different + undo + namesakes > 1 or (namesakes and entity):
        raise InputError("Give A and B, with --different or --undo if need be; or give --namesakes alone.")
    same, count = None if undo else not different, 1
    with opened(folder, threads) as workspace:
        if left is None:
            count = workspace.resolve_namesakes()
        else:
            workspace.resolve("entity" if entity else "person", left, right, same)
    if as_json:
        print_json({"decisions": count, "same": same})
    elif namesakes:
        say(f"Joined {counted(count, 'pair')} of namesakes. `whomto duplicates --decided` lists them.")
    elif undo:
        say("Took the decision back.")
    else:
        say(f"{left} and {right} are {'one' if same else 'different'}." if right else f"{left} is nobody on the list.")


def asking(run: Callable[..., "Imported"], **answers: Any) -> "Imported":
    """Run an import. On a terminal, ask for any of its `answers` that an error needs, and run it again."""
    while True:
        try:
            return run(**answers)
        except InputError as error:
            is_open = error.fix and error.fix.option in answers and not answers[error.fix.option]
            if not (error.fix and is_open and sys.stdin.isatty() and sys.stderr.isatty()):
                raise
            answers[error.fix.option] = _asked(error, error.fix.values)


def _asked(error: InputError, choices: tuple[str, ...]) -> str | bool:
    if isinstance(error, ConfirmationError):
        return confirm(f"{error.question} Go on?", abort=True, err=True)
    answer = prompt(f"{error.message(None)}\nType {' or '.join(choices)}", err=True).strip().lower()
    return answer if answer in choices else _asked(error, choices)


def _columns(headings: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for text in headings:
        column, _, heading = (part.strip() for part in text.partition("="))
        if not (column and heading):
            raise InputError(f"--map '{text}' is not COLUMN=HEADING. Write it like --map \"manager_id=Team lead\".")
        columns.setdefault(column, []).append(heading)
    return columns


def _print_imported(summary: "Imported", dry_run: bool) -> None:
    table = new_table("File", "Table", "Rows", numbers=("Rows",))
    for name, files in groupby(summary.files, lambda file: file.name):
        tables, rows = zip(*((file.table, f"{file.rows:,}") for file in files), strict=True)
        table.add_row(plain(name), "\n".join(tables), "\n".join(rows))
    console().print(table, "")
    for name, columns in groupby(summary.columns, lambda column: column.file):
        table = new_table(plain(f"Heading in {Path(name).name}"), "Read as", "For example")
        for read in columns:
            samples = " | ".join(read.samples)
            samples = samples if len(samples) <= _SAMPLES_WIDTH else f"{samples[: _SAMPLES_WIDTH - 3]}..."
            table.add_row(
                plain(read.heading), read.column or "not used", plain(samples), style=None if read.column else "dim"
            )
        console().print(table, "")
    if summary.columns:
        say('To correct a column, import again with --map "title=Your heading" or --map "ignore=Your heading".')
    if summary.replaced:
        say(f"{'This would replace' if dry_run else 'Replaced'} the earlier {row_counts(summary.replaced)}.")
    print_outcome(summary, dry_run)
    if not (dry_run or summary.advice):
        if any(file.table == "memberships" for file in summary.files):
            say("Check `whomto groups --all`: whomto leaves out sensitive groups, but knows them only by their words.")
        say("Next, `whomto recommend PERSON` shows a list, and `whomto serve` starts the web app.")


def print_outcome(summary: "Imported", dry_run: bool = False) -> None:
    for note in summary.notes:
        say(f"- {note}")
    if summary.tables and not (summary.joining or summary.leaving):
        say("- Nobody joins or leaves.")
    if summary.tables:
        say(f"The workspace {'would hold' if dry_run else 'now holds'} {holdings(summary.listed, summary.tables)}.")
    people = counted(summary.connected, "person", "people")
    say(summary.advice or f"Up to {people} {'could' if dry_run else 'can'} get a list.", "bold")
    if dry_run:
        say("This was a dry run: nothing was changed.")


def _print_status(found: "WorkspaceStatus") -> None:
    sources = new_table("Source", "Kind", "Rows")
    for source in found.sources:
        kind = f"{source.system}: {_ROLES[source.role]}" if source.role else "plain tables"
        sources.add_row(plain(source.name), kind, row_counts(source.tables))
    signals = new_table("Kind of data", "People", "What whomto has", numbers=("People",))
    for signal in found.signals:
        share = f"{signal.people:,} ({signal.people / max(found.people, 1):.0%})" if signal.data else ""
        signals.add_row(signal.signal, share, signal.data or "nothing", style=None if signal.data else "dim")
    console().print(sources, "")
    say(f"{counted(found.people, 'person', 'people')} can take part.", "bold")
    console().print("", signals, "")
    if found.advice:
        say("What would help most:", "bold")
    for advice in found.advice:
        say(f"- {advice}")


def _print_duplicates(rows: "pl.DataFrame", decided: bool) -> None:
    if rows.is_empty():
        say("Nothing has been decided." if decided else "Nothing waits for review.")
    for (kind,), some in rows.group_by("kind", maintain_order=True):
        table = new_table(f"{kind.title()} A", "B", "Decided" if decided else "Why")
        for row in some.head(_MOST_SHOWN).to_dicts():
            sides = (
                [row[side + part] for part in ("", "_name", "_department", "_title")] for side in ("left", "right")
            )
            table.add_row(*("\n".join(map(plain, dict.fromkeys(filter(None, side)))) for side in sides), row["why"])
        console().print(table, "")
        if some.height > _MOST_SHOWN:
            say(f"And {some.height - _MOST_SHOWN:,} more; --json lists all.")
        command = f"whomto resolve{' --entity' * (kind == 'entity')} A B"
        say(f"To take one back: {command} --undo" if decided else f"To decide: {command} [--different]")
        if not decided and some["sure"].sum() > 1:
            say("To accept all who have the same name and no other namesake: whomto resolve --namesakes")
        print()
