"""The commands under `whomto profiles`."""

import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer, prompt

from whomto.cli.opening import opened
from whomto.cli.options import DEFAULT_FOLDER, Folder, Json, Out, Threads
from whomto.cli.terminal import plain, print_json, tell
from whomto.errors import InputError
from whomto.notes import counted

if TYPE_CHECKING:
    from whomto.profiles.results import Crawled, Missing

app = Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Find facts about people on their homepages or at OpenAlex."
)

People = Annotated[list[str] | None, Argument(metavar="[PERSON]...", help="Only these people.")]
AllowHost = Annotated[
    list[str] | None, Option("--allow-host", metavar="HOST", help="Fetch from it even if its address is private.")
]
Delay = Annotated[float, Option(min=0, max=60, metavar="SECONDS", help="The pause between requests to one host.")]
Refresh = Annotated[bool, Option("--refresh", help="Ask again for what is cached.")]
Saved = Annotated[
    Path | None, Argument(metavar="[DIR]", help="people.csv and pages/ID.html, in place of the fetched pages.")
]


@app.command()
def find(
    people: People = None,
    searxng: Annotated[str | None, Option(metavar="URL", help="Your SearXNG; or set WHOMTO_SEARXNG_URL.")] = None,
    orcid: Annotated[bool, Option("--orcid", help="Also look names up at ORCID (non-commercial use only).")] = False,
    allow_host: AllowHost = None,
    delay: Delay = 1,
    refresh: Refresh = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Search for the homepages of those who gave none.

    Names and affiliations go to SearXNG, or to Brave if WHOMTO_BRAVE_KEY is set.
    """
    with opened(folder, threads) as workspace:
        summary = workspace.profiles.find(
            *people or (), searxng=searxng, orcid=orcid, allow_hosts=allow_host or (), delay=delay, refresh=refresh
        )
    _report(summary, f"Accepted {counted(summary.pages, 'homepage')}", "fetch", as_json)


@app.command()
def review(
    person: Annotated[str | None, Argument(metavar="[PERSON]", help="Show all of this person's pages.")] = None,
    accept: Annotated[list[str] | None, Option(metavar="URL", help="This page is PERSON's.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="URL", help="This page is not PERSON's.")] = None,
    decided: Annotated[bool, Option("--decided", help="Show the pages that were accepted or rejected.")] = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Accept or reject doubtful pages. In a terminal, it asks about each."""
    with opened(folder, threads) as workspace:
        rows = workspace.profiles.review(person, accept=accept or (), reject=reject or (), decided=decided).to_dicts()
    if as_json:
        print_json(rows)
        return
    asks = person is None and not decided and sys.stdin.isatty() and sys.stdout.isatty()
    if asks and sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)  # Polars leaves Ctrl-C unable to end a prompt.
    for row in rows:
        _show_candidate(row)
        answer = prompt("  Is it theirs? y, n, s to skip, q to quit", "s").strip().lower()[:1] if asks else None
        if answer == "q":
            break
        if answer in ("y", "n"):
            workspace.profiles.review(row["person"], **{"accept" if answer == "y" else "reject": row["url"]})
    if not rows:
        tell(
            "No page was decided on."
            if decided
            else "No page of theirs is known."
            if person
            else "No page waits for review."
        )
    elif accept or reject or asks:
        tell("To read the accepted pages, run `whomto profiles fetch` and `extract`; for authors, run `enrich`.")
    else:
        tell("Decide with: whomto profiles review PERSON --accept URL (or --reject URL)")


@app.command()
def fetch(
    people: People = None,
    allow_host: AllowHost = None,
    delay: Delay = 1,
    refresh: Refresh = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Download homepages, and their own CVs and subpages."""
    with opened(folder, threads) as workspace:
        summary = workspace.profiles.fetch(*people or (), allow_hosts=allow_host or (), delay=delay, refresh=refresh)
    _report(summary, f"Fetched {counted(summary.pages, 'page')}", "extract", as_json)


@app.command()
def extract(
    saved: Saved = None,
    out: Out = None,
    papers: Annotated[Path | None, Option(metavar="FILE", help="Write the papers to this file.")] = None,
    ror: Annotated[Path | None, Option(metavar="FILE", help="ROR's dump, to join organisations' names.")] = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="A model that `profiles train` wrote.")] = None,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Import the facts and papers on the fetched pages.

    With DIR, write the facts on its pages to --out; that needs no workspace.
    """
    if saved and not out:
        raise InputError("Say where the facts should go: --out facts.csv")
    with opened(folder, threads) as workspace:
        found = workspace.profiles.extract(saved, out=out, papers=papers, ror=ror, model=model)
    if as_json:
        missing = [asdict(one) for one in found.missing]
        counts = {"facts": found.facts.height, "papers": found.papers.height, "pages": found.pages}
        print_json(counts | {"missing": missing, "notes": found.notes})
        return
    for note in found.notes:
        tell(note)
    _show_missing(found.missing)
    people = counted(found.facts["person"].n_unique(), "person", "people")
    papers_too = f" They list {counted(found.papers.height, 'paper')}." * bool(found.papers.height)
    print(f"Found {counted(found.facts.height, 'fact')} about {people} on {counted(found.pages, 'page')}.{papers_too}")
    tell(f"Wrote the facts to {out}." if saved else "They are imported. Next: whomto recommend PERSON")


@app.command()
def enrich(
    people: People = None,
    orcid: Annotated[bool, Option("--orcid", help="Also ask ORCID (non-commercial use only).")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say who would be asked, and how long it takes.")] = False,
    delay: Delay = 0.1,
    refresh: Refresh = False,
    as_json: Json = False,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Import papers, topics and affiliations from OpenAlex.

    It receives the names of those who take part. A free key in WHOMTO_OPENALEX_KEY raises its daily quota.
    """
    with opened(folder, threads) as workspace:
        found = workspace.profiles.enrich(
            *people or (), orcid=orcid, delay=delay, refresh=refresh, dry_run=dry_run, announce=tell
        )
    if as_json:
        print_json(asdict(found))
    if as_json or dry_run:
        return
    _show_missing([one for one in found.missing if one.why != found.stopped])
    print(f"Found {found.people - len(found.missing):,} of {counted(found.people, 'person', 'people')}.", end=" ")
    print(f"Imported {counted(found.papers, 'paper')} and {counted(found.facts, 'fact')}.")
    if found.waiting:
        print(f"{counted(found.waiting, 'author profile waits', 'author profiles wait')} for review.")
    if found.left:
        print(f"{counted(found.left, 'person is', 'people are')} left: {found.stopped or 'run this again'}.")
    tell("Next: whomto profiles review, then this again" if found.waiting else "Next: whomto recommend PERSON")


@app.command()
def train(
    out: Annotated[Path, Option(metavar="FILE.json", help="The model to write.")],
    saved: Saved = None,
    folder: Folder = DEFAULT_FOLDER,
    threads: Threads = None,
) -> None:
    """Learn relations from your own pages and CVs."""
    with opened(folder, threads) as workspace:
        labels = workspace.profiles.train(saved, out=out)
    print(f"Learned from {counted(labels, 'mention')} that CVs label.")
    tell(f"Next: whomto profiles extract --model {out}")


def _report(summary: "Crawled", did: str, next_command: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(summary))
        return
    for url, why in summary.skipped.items():
        tell(plain(f"Skipped {url}: {why}."))
    _show_missing(summary.missing)
    print(f"{did} for {summary.people - len(summary.missing):,} of {counted(summary.people, 'person', 'people')}.")
    if summary.waiting:
        print(f"{counted(summary.waiting, 'page waits', 'pages wait')} for review.")
    tell(f"Next: whomto profiles {'review' if summary.waiting and next_command == 'fetch' else next_command}")


def _show_missing(missing: list["Missing"]) -> None:
    names: dict[str, list[str]] = {}
    for one in missing:
        names.setdefault(one.why, []).append(one.name)
    for why, those in names.items():
        print(plain(f"No profile for {', '.join(those)}: {why}."))


def _show_candidate(row: dict[str, Any]) -> None:
    about = ", ".join(filter(None, (row["name"], row["affiliation"])))
    print(plain(about + f" ({row['person']})" * (row["person"] != row["name"])))
    for line in (row["url"], row["title"], f"waiting: {row['doubt']}" if row["status"] == "waiting" else row["status"]):
        if line:
            print(f"  {plain(line)}")
