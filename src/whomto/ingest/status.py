"""What a workspace holds, what its lists can draw on, and what would help most."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from whomto.encoder import NO_MODEL, model_name
from whomto.engine.graph.network import UNDATED, Network, codes
from whomto.engine.text.answers import ANSWERS, has_text
from whomto.notes import counted
from whomto.store.store import StoredTable

_TIES = {
    "follows": ("source", "target"),
    "messages": ("source", "target"),
    "posts": ("author",),
    "authorships": ("person",),
    "bookmarks": ("person",),
}

_NOTHING_JOINS = (
    "Nothing connects these people yet, so nobody can get a list. Add their managers, departments, affiliations or "
    "topics, or import a chat export, follows, groups, facts or papers."
)

_NO_AUTHOR_LISTED = (
    "No author has the full name of anybody on the list, so nobody can get a list. `whomto duplicates` shows who "
    "they may be. Or add affiliations or topics."
)

_NO_TEXT_MODEL = (
    "No text model is available, so texts are compared by their exact words alone. To compare meanings too, let this "
    "machine reach huggingface.co or set WHOMTO_TEXT_MODEL to a model's folder, and run `whomto build`."
)


@dataclass(frozen=True)
class Source:
    name: str
    """What `remove` takes. A table imported without a source goes by its own name."""
    system: str | None
    role: str | None
    """staff, chat, attendees or works; None, like `system`, for the plain tables."""
    tables: dict[str, int]


@dataclass(frozen=True)
class SignalCoverage:
    signal: str
    people: int
    """How many of those on the list it knows something about."""
    data: str
    """In words; empty if there is none."""


@dataclass(frozen=True)
class WorkspaceStatus:
    sources: list[Source]
    people: int
    """How many are on the list, active and not without consent, before their own choices."""
    waiting: int
    """Chat accounts that match nobody on the list, and wait for review."""
    signals: list[SignalCoverage]
    advice: list[str]
    """What would help, the most helpful first."""


def sources_of(tables: Iterable[StoredTable]) -> list[Source]:
    sources: dict[tuple[str, str], Source] = {}
    for stored in tables:
        empty = Source(stored.name, stored.system, stored.role if stored.system else None, {})
        sources.setdefault((stored.name, stored.system or ""), empty).tables[stored.table] = stored.rows
    return [sources[key] for key in sorted(sources)]


def status_of(tables: Iterable[StoredTable], network: Network, text_model: str | None = None) -> WorkspaceStatus:
    """`text_model` is the one that the last build used, or None before a build."""
    waiting = int(network.people["in_review"].sum()) if "in_review" in network.people.columns else 0
    signals = _evidence(network)
    people = int(network.eligible.sum())
    advice = _advice(network, signals, people, waiting)
    if has_text(network) and (text_model or model_name()) == NO_MODEL:
        advice.append(_NO_TEXT_MODEL)
    return WorkspaceStatus(sources_of(tables), people, waiting, signals, advice)


def lack(network: Network, alone: list[str]) -> str | None:
    """What to add, if there is nothing to make any list from. `alone` is the result of `unconnected`."""
    if not network.eligible.any():
        return "Nobody can get a list, since everybody listed is inactive or without consent."
    if network.eligible.sum() == 1:
        return "Only one person takes part, so there is nobody to suggest. Import more people."
    if len(alone) < network.eligible.sum():
        return None
    authors = network["authorships"]["person"]
    return (
        _NO_AUTHOR_LISTED if len(authors) and not network.people["eligible"].gather(authors).any() else _NOTHING_JOINS
    )


def unconnected(network: Network) -> list[str]:
    """Return the names of those who take part, but whom nothing in the data could tie to anybody else."""

    def is_shared(value: str) -> pl.Expr:
        code = pl.lit(pl.Series(codes(network.people[value])))
        return (code >= 0) & code.is_duplicated()

    facts, memberships = network["facts"], network["memberships"]
    # Texts can be close without being the same.
    is_text = (pl.col("node") < network.size + network["papers"].height) | has_text(network)
    tied = [
        *(network[table][column].unique() for table, columns in _TIES.items() for column in columns),
        facts.filter(is_text | (pl.col("person").n_unique().over("node") > 1))["person"],
        memberships.filter(pl.col("group").is_duplicated())["person"],
        facts["node"].filter(facts["node"] < network.size),
        network.people["manager"].drop_nulls(),
    ]
    is_tied = pl.any_horizontal(
        pl.int_range(pl.len(), dtype=pl.Int32).is_in(pl.concat(tied).implode()),
        *map(is_shared, ("department", "title", "country")),
        pl.col("manager", "latitude", *ANSWERS).is_not_null(),
        pl.col("title").is_not_null() & has_text(network),
    )
    return network.people.filter("eligible", ~is_tied)["name"].sort().to_list()


def _evidence(network: Network) -> list[SignalCoverage]:
    people = network.people

    def rows(signal: str, table: str, data: str, *columns: str) -> SignalCoverage:
        named = pl.concat(network[table][column].unique() for column in columns).unique()
        return SignalCoverage(
            signal, int(people["eligible"].gather(named).sum()), data if network[table].height else ""
        )

    def values(signal: str, **words: str) -> SignalCoverage:
        listed = people.select("eligible", *words).filter("eligible")
        counts = {word: listed[column].count() for column, word in words.items()}
        data = ", ".join(f"{count:,} with {word}" for word, count in counts.items() if count)
        return SignalCoverage(signal, listed.filter(pl.any_horizontal(pl.col(*words).is_not_null())).height, data)

    def number(table: str, one: str, many: str | None = None) -> str:
        return counted(network[table].height, one, many)

    public, abstracts = int(network["messages"]["public"].sum()), network["papers"]["abstract"].count()
    return [
        values("Org chart", manager="a manager"),
        values("Roles", department="a department", title="a title"),
        values("Places", country="a country", timezone="a time zone", latitude="a position"),
        rows("Follows", "follows", number("follows", "follow"), "source", "target"),
        rows("Messages", "messages", f"{number('messages', 'message')}, {public:,} public", "source", "target"),
        rows(
            "Groups", "memberships", f"{number('memberships', 'membership')} of {number('groups', 'group')}", "person"
        ),
        rows("Posts", "posts", number("posts", "post"), "author"),
        rows("Facts", "facts", number("facts", "fact"), "person"),
        rows("Papers", "authorships", f"{number('papers', 'paper')}, {abstracts:,} with an abstract", "person"),
        values("Own words", about="a text about them", seeks="what they seek", offers="what they offer"),
        rows("Bookmarks", "bookmarks", number("bookmarks", "bookmark"), "person"),
    ]


def _advice(network: Network, signals: list[SignalCoverage], people: int, waiting: int) -> list[str]:
    """Links first, since they are what is learned from; then what reaches those without any."""
    advice = []
    if waiting:
        advice.append(
            f"Review the {counted(waiting, 'chat account that matches', 'chat accounts that match')} nobody on the "
            "list (whomto duplicates), or add their e-mail addresses to the list."
        )
    if lacking := lack(network, unconnected(network)):
        return [*advice, lacking]
    known = {evidence.signal: evidence.people for evidence in signals}
    linked = max(known["Follows"], known["Messages"])

    def unless_most(count: int, what: str, lacks: str, in_chat: bool = False) -> None:
        if count + waiting * in_chat < min(0.8 * people, people - 1):
            advice.append(f"{what}: {counted(people - count, 'person has', 'people have')} {lacks}.")

    if not linked and known["Own words"] > max(known["Papers"], known["Org chart"]):
        unless_most(known["Own words"], "Ask people to say what they work on, under My data", "not said")
    elif linked or known["Org chart"] or known["Roles"] > max(known["Facts"], known["Papers"]):
        unless_most(
            linked,
            "Import a Slack or Viva Engage export, follows or messages",
            "no contacts to learn from",
            in_chat=True,
        )
        unless_most(known["Org chart"], "Import a staff list with managers", "no manager")
        unless_most(known["Roles"], "Add departments and titles to the staff list", "no department or title")
        unless_most(known["Groups"], "Import channels or groups", "no group", in_chat=True)
    else:
        more = "Import a bibliography"
        if network["papers"].height:
            more = "Join authors who have only initials (whomto duplicates), import more papers"
        unless_most(known["Papers"], f"{more}, or run `whomto profiles enrich`", "no paper")
        unless_most(known["Facts"], "Add affiliations and topics, or run `whomto profiles find`", "no fact")
    links = {"follows": "follows", "messages": "messages", "papers": "authorships"}.get(network.link_kind)
    if links and (network[links]["time"] == UNDATED).all():
        advice.append(f"Give the {network.link_kind} their dates: without them, whomto cannot see how links form.")
    return advice
