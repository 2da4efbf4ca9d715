"""From the tables that sources return to a network of dense ids, whatever their row order.

The network's tables, where `time` is Int64 and people are Int32:

    people       id, name, email, manager, department, title, country, timezone, latitude, longitude,
                 institution, homepage, joined_at, member, consent, active, eligible, since, exists,
                 key, public_id, about, seeks, offers, imported_institution; in_review where lists were joined; may_be
    follows      source, target, time, and weight if any is given; the first of each pair, sorted by pair
    messages     source, target, time, public
    groups       name, marked (as sensitive, by a source)
    memberships  person, group, time
    posts        author, conversation, time, likes; each conversation's first post comes first
    papers       id, title, abstract, venue, year
    authorships  person, paper, position, time
    bookmarks    person, paper, time
    entities     name, type
    facts        person, relation, node, year, end_year, source, evidence, time
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from whomto.engine.graph.names import AMBIGUOUS, find_people
from whomto.engine.graph.network import UNDATED, LinkKind, Network, public_ids
from whomto.engine.graph.tables import Tables
from whomto.engine.text.job_hints import with_job_search_in_seeks
from whomto.errors import InputError
from whomto.ingest.linkage.accounts import Decision, Part
from whomto.ingest.linkage.entities import bylines, fact_tables, paper_table, with_names, year_time
from whomto.ingest.linkage.joining import join
from whomto.ingest.linkage.roster import roster
from whomto.notes import counted, examples

_NEVER = 2**62
_PEOPLE_COLUMNS = (
    *("id", "name", "email", "manager", "department", "title", "country", "timezone", "latitude"),
    *("longitude", "institution", "homepage", "joined_at", "member", "consent", "active", "eligible", "since"),
    *("exists", "key", "public_id", "about", "seeks", "offers", "imported_institution"),
)


@dataclass(frozen=True)
class Reviewed:
    people: Sequence[Decision] = ()
    entities: Mapping[str, str] = field(default_factory=dict)
    """For the `name_key` of each entity that is one with another, the name of them all."""


def assemble(
    given: Tables, exports: Sequence[Part] = (), reviewed: Reviewed | None = None, accounts: pl.DataFrame | None = None
) -> tuple[Network, list[str]]:
    """The network of the plain tables and of other systems' exports, and notes on what was left out or changed."""
    notes: list[str] = []
    reviewed = reviewed or Reviewed()
    tables = join(given, exports, reviewed.people, accounts, notes)
    papers = paper_table(tables["papers"])
    authorships = bylines(papers, tables, notes)
    people = with_job_search_in_seeks(roster(tables, authorships["person"], notes))
    if people.is_empty():
        raise InputError("The data names nobody. Import a table of people, follows, messages or papers.")

    def dense(table: str, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return _with_dense_ids(table, rows, columns, people, notes)

    follows = dense("follows", tables["follows"], "source", "target")
    messages = dense("messages", tables["messages"], "source", "target")
    memberships = dense("memberships", tables["memberships"], "person")
    authorships = dense("papers", authorships, "person").with_columns(time=year_time())
    events = {
        "follows": _follows(follows, notes),
        "messages": _messages(messages, notes),
        **_groups(memberships, notes),
        "posts": _posts(dense("posts", tables["posts"], "author"), notes),
        "authorships": authorships.sort("paper", "position")
        .unique(["paper", "person"], keep="first", maintain_order=True)
        .select("person", "paper", "position", "time"),
        "bookmarks": _bookmarks(dense("bookmarks", tables["bookmarks"], "person"), papers, notes),
        **fact_tables(dense("facts", tables["facts"], "person"), people, papers, reviewed.entities, notes),
    }
    people = with_names(people, "institution", reviewed.entities)
    people = people.with_columns(
        since=_since(people, events), exists=True, key="id", public_id=public_ids(people["id"])
    )
    people = people.with_columns(imported_institution="institution").select(_PEOPLE_COLUMNS)
    if "accounts" in tables:
        people = people.join(tables["accounts"], on="id", how="left", maintain_order="left")
    return Network({"people": people.rechunk(), **events}, _link_kind(events)), notes


def _time(column: str) -> pl.Expr:
    return pl.col(column).dt.epoch("us").fill_null(UNDATED).alias("time")


def _note_dropped(notes: list[str], table: str, count: int, why: str) -> None:
    if count:
        notes.append(f"{table}: {counted(count, 'row')} left out: {why}.")


def _with_dense_ids(
    table: str, rows: pl.DataFrame, columns: tuple[str, ...], people: pl.DataFrame, notes: list[str]
) -> pl.DataFrame:
    found = rows.with_columns(find_people(people, rows[column]).alias(column) for column in columns)
    unclear = pl.concat([rows[column].filter(found[column] == AMBIGUOUS) for column in columns])
    if unclear.len():
        found = found.filter(*(pl.col(column) != AMBIGUOUS for column in columns))
        notes.append(
            f"{table}: {counted(unclear.len(), 'mention')} left out, since the name fits more than one person "
            f"({examples(unclear.unique().sort())}). Use their ids there."
        )
    return found


def _follows(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    others = rows.filter(pl.col("source") != pl.col("target"))
    _note_dropped(notes, "follows", rows.height - others.height, "people following themselves")
    weights = others["weight"]
    if weights.count():
        others = others.with_columns(weights.fill_null(weights.median())).filter(pl.col("weight") > 0)
        _note_dropped(notes, "follows", weights.len() - others.height, "a weight of 0 or less")
    others = others.select("source", "target", _time("created_at"), *["weight"] * bool(weights.count()))
    # Sorting one integer is several times quicker than grouping by two.
    pair = others["source"].to_numpy().astype(np.int64) << 32 | others["target"].to_numpy()
    order = np.argsort(pair)
    starts = np.flatnonzero(np.diff(pair[order], prepend=-1))
    earliest = np.minimum.reduceat(others["time"].to_numpy()[order], starts)
    follows = others[order[starts]].with_columns(time=earliest)
    if weights.count():
        follows = follows.with_columns(weight=np.add.reduceat(others["weight"].to_numpy()[order], starts))
    _note_dropped(notes, "follows", others.height - follows.height, "repeats; the earliest is kept")
    return follows


def _messages(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    others = rows.filter(pl.col("source") != pl.col("target"))
    _note_dropped(notes, "messages", rows.height - others.height, "people writing to themselves")
    messages = others.select("source", "target", _time("created_at"), pl.col("public").fill_null(False))
    # Undated rows that look alike are separate messages; dated ones are one message, exported twice.
    is_new = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in ("source", "target", "time"))
    messages = messages.sort(pl.all()).filter(is_new | (pl.col("time") == UNDATED))
    _note_dropped(notes, "messages", others.height - messages.height, "repeats")
    return messages


def _groups(rows: pl.DataFrame, notes: list[str]) -> Tables:
    keyed = rows.with_columns(key=pl.col("group").str.to_lowercase())
    groups = keyed.group_by("key").agg(name=pl.col("group").min(), marked=pl.col("sensitive").any())
    groups = groups.sort("key").with_row_index("number")
    memberships = (
        keyed.join(groups, on="key")
        .group_by("person", pl.col("number").cast(pl.Int32).alias("group"))
        .agg(_time("joined_at").min())
        .sort("person", "group")
    )
    _note_dropped(notes, "memberships", rows.height - memberships.height, "repeats")
    return {"groups": groups.select("name", "marked"), "memberships": memberships}


def _posts(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    # Sorting and grouping by the ids' texts would double the memory that a large chat's import takes.
    numbers = (pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash()) for name in ("id", "conversation"))
    rows = rows.select(*numbers, "author", "likes", _time("created_at"))
    opens = pl.col("id").eq_missing(pl.col("conversation"))
    ordered = rows.sort("time", ~opens, "author", -pl.col("likes"), "id", "conversation")
    post = pl.col("id") ^ pl.col("conversation").hash(1)
    posts = ordered.filter(pl.col("id").is_null() | post.is_first_distinct())
    _note_dropped(notes, "posts", rows.height - posts.height, "repeats")
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    posts = posts.with_columns(row=row, thread=pl.coalesce("conversation", "id"))
    conversation = pl.when(pl.col("thread").is_null()).then("row").otherwise(pl.col("row").min().over("thread"))
    return posts.select("author", conversation.alias("conversation"), "time", "likes")


def _bookmarks(rows: pl.DataFrame, papers: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    numbers = papers.select(paper="id", number=pl.int_range(pl.len(), dtype=pl.Int32))
    known = rows.join(numbers, on="paper")
    _note_dropped(notes, "bookmarks", rows.height - known.height, "the paper is not in the papers table")
    bookmarks = known.group_by("person", pl.col("number").alias("paper")).agg(_time("created_at").min())
    _note_dropped(notes, "bookmarks", known.height - bookmarks.height, "repeats")
    return bookmarks.sort("person", "paper")


def _since(people: pl.DataFrame, events: Tables) -> pl.Series:
    """When each person came: at `joined_at`, else always if on a staff list, else at their first event."""
    on_staff_list = pl.any_horizontal(pl.col("manager", "department", "title").is_not_null())
    on_staff_list |= pl.int_range(pl.len(), dtype=pl.Int32).is_in(pl.col("manager").implode())
    start = pl.col("joined_at").dt.epoch("us").fill_null(pl.when(on_staff_list).then(UNDATED).otherwise(_NEVER))
    since = people.select(start).to_series().to_numpy().astype(np.int64)
    has_joined = people["joined_at"].is_not_null().to_numpy()
    for rows in events.values():
        for column in {"source", "target", "person", "author"}.intersection(rows.columns):
            if rows[column].dtype == pl.Int32:
                person, time = rows[column].to_numpy(), rows["time"].to_numpy()
                # A degree, a paper or an undated membership may well be older than the job.
                counts = ~has_joined[person] if column == "person" else slice(None)
                np.minimum.at(since, person[counts], time[counts])
    return pl.Series(since)


def _link_kind(events: Tables) -> LinkKind:
    if events["follows"].height:
        return "follows"
    if events["messages"].height:
        return "messages"
    return "papers" if events["authorships"]["paper"].is_duplicated().any() else "none"
