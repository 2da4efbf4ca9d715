"""Results as tables and sentences for a terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from whomto.cli.terminal import console, plain, tell
from whomto.network.notes import counted

if TYPE_CHECKING:
    import polars as pl
    from rich.table import Table

    from whomto.explain.walk import Walk
    from whomto.explain.why import Why
    from whomto.workspace.recommender import Written
    from whomto.workspace.workspace import Built, Imported

_LEAST_SHARE = 0.005


def _table(*columns: str, numbers: tuple[str, ...] = ()) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right" if column in numbers else "left", overflow="fold")
    return table


def print_import(imported: "Imported") -> None:
    table = _table("File", "Table", "Rows", numbers=("Rows",))
    for file in imported.files:
        table.add_row(plain(file.name), file.table, f"{file.rows:,}")
    console().print(table)
    replaced = [f"Replaced the {counted(rows, 'earlier row')} of {name}." for name, rows in imported.replaced.items()]
    if notes := [*replaced, *imported.notes]:
        print("", *(f"- {plain(note)}" for note in notes), sep="\n")
    print(f"\n{counted(imported.people, 'person', 'people')} can get a list. Next: whomto recommend PERSON")


def print_build(built: "Built") -> None:
    people = counted(built.people, "person", "people")
    did = (
        f"Built {built.method} for {people}."
        if built.trained
        else f"Refreshed {people}; {built.method} is still fresh."
    )
    print(did, built.note)


def _described(person: Mapping[str, str | None]) -> str:
    about = [person[column] for column in ("title", "department", "institution")]
    return plain(f"{person['name']} ({', '.join(filter(None, about))})" if any(about) else person["name"])


def print_list(person: Mapping[str, str | None], found: "pl.DataFrame") -> None:
    from rich.text import Text

    table = _table("#", "Meet", "Why", numbers=("#",))
    for rank, candidate, name, reason in found[["rank", "candidate", "name", "reason"]].iter_rows():
        who = Text.assemble((plain(name), "bold"), (f"\n{plain(candidate)}" if candidate != name else "", "dim"))
        table.add_row(str(rank), who, plain(reason))
    console().print(Text(f"For {_described(person)}\n", "bold"), table)


def tell_written(written: "Written", out: Path | None) -> None:
    where = f" to {out}" if out else ""
    tell(f"Wrote {counted(written.rows, 'suggestion')} for {counted(written.people, 'person', 'people')}{where}.")
    if written.without_list:
        tell(f"{written.without_list:,} got none; `whomto recommend PERSON` says why.")


def print_why(person: Mapping[str, str | None], why: "Why") -> None:
    screen = console()
    screen.print(plain(f"{why.name or why.candidate}, for {_described(person)}"), style="bold")
    screen.print(why.status, *([plain(why.reason)] if why.reason else []), sep="\n")
    table = _table("Signal", "Share", "Evidence", numbers=("Share",))
    for signal in why.signals:
        if abs(signal.share) >= _LEAST_SHARE or signal.evidence:
            table.add_row(signal.signal, f"{signal.share:+.0%}", "\n".join(map(plain, signal.evidence)))
    if table.row_count:
        screen.print("", table)
    if why.walk and why.walk.paths:
        screen.print("", _paths(why.walk))


def _paths(walk: "Walk") -> "Table":
    from rich.text import Text

    table = _table("Weight", "Connecting path", numbers=("Weight",))
    for path in walk.paths:
        quotes = dict.fromkeys(
            " ".join(filter(None, [fact.text and f'"{fact.text}"', fact.source and f"({fact.source})"]))
            for fact in path.evidence
        )
        sources = "".join(f"\n  {plain(quote)}" for quote in quotes if quote)
        table.add_row(f"{path.weight / walk.score:.1%}", Text.assemble(plain(path.sentence), (sources, "dim")))
    if walk.rest > _LEAST_SHARE * walk.score:
        table.add_row(f"{walk.rest / walk.score:.1%}", "Other paths", style="dim")
    return table
