"""The commands for settings, backups and people's own choices."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, confirm

from whomto.cli.opening import opened
from whomto.cli.options import DEFAULT_FOLDER, Folder, Json, Threads
from whomto.cli.terminal import print_json, tell
from whomto.errors import InputError

app = Typer()

Somebody = Annotated[str, Argument(metavar="PERSON", help="An id, an e-mail or a name.")]

_STANDINGS = {"in": "takes part", "paused": "has paused", "out": "has opted out", "undecided": "has not agreed yet"}


@app.command()
def settings(
    url: Annotated[str | None, Option(metavar="ADDRESS", help="Where members reach the web app.")] = None,
    opt_in: Annotated[bool | None, Option("--opt-in/--no-opt-in", help="Keep people out until they agree.")] = None,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Show or change the public address and opt-in."""
    with opened(folder, threads) as workspace:
        now = workspace.settings(url=url, opt_in=opt_in)
    if as_json:
        print_json(asdict(now))
    else:
        print(f"Public address: {now.url or 'not set'}")
        meaning = "on, so people stay out until they agree in the web app or in a consent column"
        print(f"Opt-in: {meaning if now.opt_in else 'off'}")


@app.command()
def member(
    person: Somebody,
    status: Annotated[Literal["in", "paused", "out"] | None, Option(help="Change it, at their request.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print all their data as JSON.")] = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Show or change whether PERSON takes part."""
    with opened(folder, threads) as workspace:
        found = workspace.member(person)
        if status:
            found.set_status(status)
        data = found.data() if as_json else None
    if data:
        print_json(data)
    else:
        tell(f"{found.person.name} {_STANDINGS[found.status()]}.")


@app.command()
def forget(
    person: Somebody,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Erase PERSON permanently, and keep them out of later imports."""
    if not yes:
        with opened(folder, threads) as workspace:
            found = workspace.forget(person, dry_run=True)
        ids = ", ".join([found.id, *found.accounts])
        question = f"This erases {found.name} ({ids}) and {found.rows:,} rows, and cannot be undone."
        if not sys.stdin.isatty():
            raise InputError(f"{question} To go ahead, add --yes.")
        confirm(f"{question} Go ahead?", abort=True, err=True)
    with opened(folder, threads) as workspace:
        found = workspace.forget(person)
    tell(f"Erased {found.name} and {found.rows:,} rows. Your own exports and backups still hold them.")
    if found.similar:
        tell(f"These may be the same person, and were kept: {', '.join(found.similar)}. Forget each one that is.")


@app.command()
def backup(
    to: Annotated[Path, Argument(metavar="FOLDER", help="A new folder.")],
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Copy the workspace, also while a server runs."""
    with opened(folder, threads) as workspace:
        workspace.backup(to)
    tell(f"Saved a checked copy in {to}, which only you can read. To restore it, put it in the workspace's place.")
    tell(f"Keep the file {workspace.path.name}.journal-*. With it, a restore keeps later opt-outs and erasures.")
