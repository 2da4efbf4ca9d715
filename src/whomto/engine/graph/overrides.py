"""The network as people want it: without those who are out, without hidden facts, and with their own."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Literal

import polars as pl

from whomto.engine.graph.keys import key_at, possible_keys, rows_of
from whomto.engine.graph.network import Derived, Network
from whomto.engine.graph.own_facts import adding, hiding, with_bookmarks
from whomto.engine.graph.sensitive import with_decisions
from whomto.engine.graph.unnamed import AbsentNames, without_absent_names

Participation = Literal["in", "paused", "out", "undecided"]

BOOKMARK = "bookmark"
"""The relation of an added fact that is a bookmark. Its entity is the paper's title."""

STATUSES = {"person": pl.String, "status": pl.String}
EDITS = {"person": pl.String, "field": pl.String, "words": pl.String}

_ENDS = {"follows": ("source", "target"), "messages": ("source", "target"), "posts": ("author",)} | dict.fromkeys(
    ("memberships", "authorships", "bookmarks", "facts"), ("person",)
)
_ROW = pl.int_range(pl.len(), dtype=pl.Int32)


def default_consent(opt_in: bool = False) -> bool:
    """Return whether somebody takes part who has given no answer, in the imported data or here."""
    return not opt_in


@dataclass(frozen=True, eq=False)
class Overrides:
    """By people's keys, sorted. Groups, papers and a homepage count as facts here."""

    opt_in: bool
    statuses: pl.DataFrame
    hidden: pl.DataFrame
    added: pl.DataFrame
    groups: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The admin's decisions on which groups are sensitive."""
    edits: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=EDITS))
    """What members wrote in place of their imported about, seeks, offers or title."""

    @cached_property
    def digest(self) -> str:
        return _stamp(self.statuses, self.hidden, self.added, self.groups, self.edits) + "+" * self.opt_in

    def is_agreed(self, consent: bool | None) -> bool:
        """Whether somebody who has said nothing here takes part, given their `consent` in the imported data."""
        return default_consent(self.opt_in) if consent is None else consent

    def status_of(self, network: Network, row: int) -> Participation:
        """Whoever has said nothing has the pause or opt-out of anybody whom they may be."""
        if status := self._said.get(key_at(network, row)):
            return status
        theirs = {self._said.get(key) for at, key in possible_keys(network).iter_rows() if at == row}
        unsaid: Participation = "in" if self.is_agreed(network.people["consent"][row]) else "undecided"
        return "out" if "out" in theirs else "paused" if "paused" in theirs else unsaid

    @cached_property
    def _said(self) -> dict[str, Participation]:
        return dict(self.statuses.iter_rows())

    def status_of_all(self, network: Network) -> pl.Series:
        """Null for somebody who is no member and has said nothing."""
        agreed = pl.col("consent").fill_null(default_consent(self.opt_in))
        unsaid = pl.when("member", agreed).then(pl.lit("in")).when("member").then(pl.lit("undecided"))
        people = network.people.select("key", "member", "consent")
        people = people.join(self.statuses, left_on="key", right_on="person", how="left", maintain_order="left")
        theirs = _inherited(network, self.statuses.filter(pl.col("status") != "in")).group_by("person").min()
        inherited = _ROW.replace_strict(theirs["person"], theirs["status"], default=None, return_dtype=pl.String)
        return people.select(pl.coalesce("status", inherited, unsaid)).to_series()

    def opted_out(self, network: Network) -> list[int]:
        return (self.status_of_all(network) == "out").arg_true().to_list() if self.statuses.height else []


def changed_people(before: Overrides, after: Overrides) -> frozenset[str] | None:
    """Return the keys of those whose overrides differ, or None if something differs that concerns everybody."""
    if before.opt_in != after.opt_in or not before.groups.equals(after.groups):
        return None
    pairs = ((getattr(before, table), getattr(after, table)) for table in ("statuses", "hidden", "added", "edits"))
    differing = (set(old.iter_rows()) ^ set(new.iter_rows()) for old, new in pairs if not old.equals(new))
    return frozenset(row[0] for rows in differing for row in rows)


def with_overrides(
    network: Network,
    overrides: Overrides,
    unused: Sequence[int] = (),
    earlier: Mapping[str, Derived] | None = None,
    absent: Collection[str] = (),
) -> Network:
    """Those who are `unused` lose all their rows too. Views that none of this touches are kept.

    The owners of the keys in `absent`, and whoever may be one of them, are left out whatever they have said.
    """
    if not (overrides.digest or absent or AbsentNames(network.people)):
        return network
    tables: dict[str, pl.DataFrame] = {}
    visible = Network(ChainMap(tables, network.tables), network.link_kind)  # type: ignore[arg-type]
    hidden = pl.concat([_dense(network, overrides.hidden), _inherited(network, overrides.hidden)])
    added = _dense(network, overrides.added)
    if hidden.height:
        tables |= hiding(visible, hidden)
    marked, added = added.filter(relation=BOOKMARK), added.filter(pl.col("relation") != BOOKMARK)
    if added.height:
        tables |= adding(visible, network, added)
    stamps = dict.fromkeys(tables, _stamp(hidden, added))
    if "entities" in tables:  # Reading all texts again is slow, so it gets a stamp of its own.
        stamps["entities"] = "" if tables["entities"].equals(network["entities"]) else _stamp(tables["entities"])
    if marked.height:
        tables["bookmarks"], stamps["bookmarks"] = with_bookmarks(network, marked), _stamp(marked)
    if "people" in tables:  # Nearly every view reads it, so it gets a stamp of its own.
        stamps["people"] = _stamp(*(rows.filter(relation="affiliation") for rows in (hidden, added)))
    edits = _dense(network, overrides.edits)
    if (titles := edits.filter(field="title")).height:
        tables["people"] = visible.people.with_columns(_edited("title", titles))
        stamps["people"] = stamps.get("people", "") + _stamp(titles)
    if edits.height > titles.height or unused:
        kept_texts = (pl.when(~_ROW.is_in(unused)).then(_edited(name, edits)) for name in network.answers.columns)
        if not (answers := network.answers.select(kept_texts)).equals(network.answers):
            tables["answers"], stamps["answers"] = answers, _stamp(edits, pl.DataFrame({"person": unused}))
    if overrides.groups.height:
        tables["groups"], stamps["groups"] = (
            with_decisions(network["groups"], overrides.groups),
            _stamp(overrides.groups),
        )
    if unused:
        for table, ends in _ENDS.items():
            if (kept := visible[table].filter(~pl.col(end).is_in(unused) for end in ends)).height < visible[
                table
            ].height:
                tables[table], stamps[table] = kept, stamps.get(table, "") + _stamp(pl.DataFrame({"person": unused}))
    takes_part = overrides.status_of_all(network) == "in"
    active = pl.when("member").then(takes_part).otherwise(pl.col("active") & takes_part.fill_null(True))
    if absent:
        keys = pl.DataFrame({"person": list(absent)})
        active &= ~_ROW.is_in([*_dense(network, keys)["person"], *_inherited(network, keys)["person"]])
    people = visible.people.with_columns(active=active).with_columns(eligible=pl.col("member") & pl.col("active"))
    tables["people"] = people.rechunk()
    tables |= (blanked := without_absent_names(visible))
    # Only the index of texts holds labels. It reads the answers, so their stamp stands for all blanks.
    has_blank = pl.any_horizontal(pl.col(pl.String).str.contains("…", literal=True))
    blanks = _stamp(*(rows.select(pl.col(pl.String)).filter(has_blank) for rows in blanked.values()))
    stamps["answers"] = stamps.get("answers", "") + blanks
    stamps["active"] = _stamp((people["active"] != network.people["active"]).arg_true().to_frame())
    changed = Network(visible.tables, network.link_kind, [*network.earlier, earlier or {}], stamps)
    changed.embedder = network.embedder
    return changed


def _edited(column: str, edits: pl.DataFrame) -> pl.Expr:
    """Return the column with members' edits in it. An empty edit clears the text."""
    rows = edits.filter(field=column)
    words = _ROW.replace_strict(rows["person"], rows["words"], default=pl.col(column), return_dtype=pl.String)
    return words.replace("", None).alias(column)


def _dense(network: Network, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(rows_of(network, rows["person"])).drop_nulls("person")


def _inherited(network: Network, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of the people whom somebody may be, as that somebody's."""
    found = rows.join(possible_keys(network), left_on="person", right_on="key", maintain_order="left")
    return found.with_columns(person="row").drop("row")


def _stamp(*frames: pl.DataFrame) -> str:
    if all(frame.is_empty() for frame in frames):
        return ""
    return sha256("".join(frame.write_csv() for frame in frames).encode()).hexdigest()[:16]
