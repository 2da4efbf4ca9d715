"""Take erased people out of tables.

The register keeps an erased person's records as hashes, and record linkage finds their rows in the lists. Elsewhere
they are found by marks. A mark is a kind, such as `mail`, and the hash of a value. Format 2 had only marks, and hashed
the kind with the value.
"""

import re
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import polars as pl

from whomto.engine.graph.names import (
    REFERENCES,
    name_key,
    name_keys,
    reference_key,
    references,
)
from whomto.engine.graph.unnamed import INSTITUTIONS
from whomto.ingest.decisions import StoredDecision
from whomto.ingest.linkage.records import IS_LISTED, Standing, digest, digests, records_of
from whomto.ingest.linkage.registering import as_absent
from whomto.ingest.linkage.roster import LEAVER
from whomto.ingest.sources import LISTS, Held, accounts_in, split
from whomto.store.database import select
from whomto.store.register import RECORDS, Register
from whomto.store.store import StoredTable

_LONG_ID = 8  # A shorter id from another system could be anybody's.
_WORDS_IN_A_NAME = range(2, 5)
_ENDS = REFERENCES | {"people": [], "feedback": ["person", "candidate"]}
_LABELS = {
    "people": ("department", "title", "affiliation"),
    "attendees": ("affiliation",),
    "memberships": ("group",),
    "papers": ("title", "abstract"),
}
_POSSESSIVE, _ADDRESS = "['\u2019][sS]\\b", r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+"
_WORD = re.compile(rf"(?:(?!{_POSSESSIVE})[\w\u0300-\u036f.'\u2019])+")


class Erased(NamedTuple):
    tables: Held
    """One that has changed has no folder."""
    rows: int
    register: Register
    """With the records by which erased people are known in these tables too."""
    marks: set[str]


def read_marks(path: Path) -> set[str]:
    """Return the marks of those who were erased in format 2."""
    return {mark for (mark,) in select(path, "forgotten", "SELECT mark FROM forgotten")}


def erased_key(key: str) -> str:
    """Return the key of an erased person's records. Their own key may be an old id, and so an e-mail or a name."""
    return key if key.startswith("erased:") else f"erased:{digest(key)}"


def is_marked(marks: set[str], kind: str, text: str) -> bool:
    return f"{kind} {digest(text)}" in marks or digest(f"{kind} {text}") in marks


def without(held: Held, decisions: list[StoredDecision], register: Register, old_marks: set[str]) -> Erased:
    """Their own rows go, and so do their places in bylines, their name in passages, and the lines to their reports."""
    if not (old_marks or register.records["erased"].any()):
        return Erased(held, 0, register, set())
    accounts = accounts_in(held, decisions, register)
    key: pl.Expr = pl.when(pl.col("earlier").is_in(register.erased_keys().implode())).then("earlier")
    if old_marks:
        key = pl.coalesce(key, pl.when(pl.lit(_erased_in_format_2(accounts, old_marks))).then("key"))
    is_free = pl.col("earlier").is_null() | pl.col("erased_as").is_not_null()
    accounts = accounts.with_columns(erased_as=key)
    accounts = accounts.with_columns(erased_as=pl.when(is_free).then(pl.col("erased_as").max().over("person")))
    theirs, kept = (accounts.filter(pl.col("erased_as").is_null() == is_kept) for is_kept in (False, True))
    register = _with_erased(register, theirs)
    kept = kept.filter((pl.col("standing") <= Standing.CHAT) | (pl.col("id") != pl.col("name")))
    marks = old_marks | _marks_of(register.records.filter("erased"), kept)
    marks |= {f"id {system} {digest(id_)}" for system, id_ in theirs.select("system", "id").iter_rows()}
    spaces = {(part.source, part.system): space for space, part in enumerate(split(held)[1], 1)}
    tables, count = {}, 0
    for stored, rows in held.items():
        left = rows
        if stored.table in LISTS:
            own = theirs.filter(space=spaces.get((stored.source, stored.system), 0))
            left = rows.join(own, on="id", how="anti", maintain_order="left")
            same = ["name", "email", "has_id"]
            left = left.with_columns(has_id=pl.col("id").is_not_null())
            left = left.join(
                own.with_columns(has_id=False), on=same, how="anti", nulls_equal=True, maintain_order="left"
            )
            left = left.drop("has_id")
        left = _unmentioned(stored.table, left, _referring(stored, left, kept, marks), marks)
        count += rows.height - left.height
        tables[stored if left.equals(rows) else replace(stored, rows=left.height, folder="")] = left
    doubts = register.doubts.with_columns(unnamed(register.doubts["label"], marks))
    return Erased(tables, count, replace(register, doubts=doubts), marks)


def _with_erased(register: Register, accounts: pl.DataFrame) -> Register:
    """Return the register with hashes of these accounts, and with nothing readable on any erased person."""
    learned = records_of(accounts).with_columns(key=accounts["erased_as"], erased=True, was_member=False)
    records = pl.concat([register.records.filter("erased"), learned], how="diagonal").select(*RECORDS)
    keys = {key: erased_key(key) for key in records["key"].unique()}
    records = as_absent(records, register.imports + 1).with_columns(pl.col("key").replace(keys), was_member=False)
    records = records.unique([column for column in RECORDS if column != "left"], keep="first", maintain_order=True)
    doubts = register.doubts.filter(~pl.col("key").is_in(list(keys))).with_columns(
        pl.col("other").replace(keys), label=pl.when(~pl.col("other").is_in(list(keys))).then("label")
    )
    others = register.records.filter(~pl.col("erased"))
    return replace(register, records=pl.concat([others, records]), doubts=doubts)


def _marks_of(erased: pl.DataFrame, kept: pl.DataFrame) -> set[str]:
    """A name or an address that somebody on a list has now is theirs, and so is no mark."""
    names, mails = (digests(kept[column]).implode() for column in ("name_key", "mail"))
    name, mail = pl.col("name"), pl.col("mail")
    marks = erased.select(
        id=pl.format("id {} {}", "system", "id"),
        made_up=pl.format("id  {}", pl.lit(digests(LEAVER + erased["key"].str.strip_prefix("erased:")))),
        foreign=pl.when(pl.col("system") != "").then("foreign " + pl.col("id")),
        mail=pl.when(~mail.is_in(mails)).then("mail " + mail),
        name=pl.when(~name.is_in(names), pl.col("surname").is_not_null()).then("name " + name),
        surname="surname " + pl.col("surname"),
        word=pl.when(~name.is_in(names), IS_LISTED).then("word " + name),
    )
    return {mark for row in marks.iter_rows() for mark in row if mark}


def _erased_in_format_2(accounts: pl.DataFrame, marks: set[str]) -> pl.Series:
    """An address alone does not count, since it may have passed to somebody else."""

    def has(kind: str, *columns: str) -> pl.Series:
        texts = accounts.select(pl.concat_str(pl.lit(kind), *columns, separator=" ")).to_series()
        return digests(texts).is_in(list(marks)).fill_null(False)

    is_alone = accounts.select(pl.col("name_key").is_unique().over("side")).to_series()
    no_mail, no_name, by_id = accounts["mail"].is_null(), accounts["name_key"].is_null(), has("id", "system", "id")
    is_handle = ~accounts["name_key"].str.contains(" ").fill_null(False)
    return (
        has("row", "system", "id", "name_key")
        | has("both", "mail", "name_key")
        | (has("mail", "own_mail") & (by_id | is_handle))
        | (is_alone & (has("sure", "name_key") | (no_mail & has("name", "name_key"))))
        | (no_name & no_mail & by_id)
    )


def verdicts_without(feedback: pl.DataFrame, people: pl.DataFrame, marks: set[str]) -> pl.DataFrame:
    """Return imported feedback without erased people. `people` are the network's."""
    if not marks:
        return feedback
    kept = people.select("id", space=0, system=pl.lit(""))
    return _unmentioned(
        "feedback", feedback, _referring(StoredTable("feedback", None, 0, ""), feedback, kept, marks), marks
    )


def names_one(texts: pl.Series, marks: set[str]) -> pl.Series:
    """Whether each text has a forgotten person's name or e-mail in it."""
    distinct, text = texts.drop_nulls().unique().to_frame("text"), pl.col("text")
    words = distinct.with_columns(word=name_key(text.str.replace_all(_POSSESSIVE, "")).str.split(" ")).explode("word")
    mails = distinct.with_columns(run=text.str.to_lowercase().str.extract_all(_ADDRESS)).explode("run")
    turned = distinct.with_columns(run=text.str.extract_all(r"[\w'-]+, [\w'-]+")).explode("run")
    found = [
        mails.filter(_among(marks, "mail", mails["run"]))["text"],
        turned.filter(_among(marks, "name", turned.select(reference_key(pl.col("run"))).to_series()))["text"],
    ]
    # Hashing every run of words would be slow. Only format 2's marks, which have no space, lack a surname.
    words = words.with_columns(ends=_among(marks, "surname", words["word"]) | any(" " not in mark for mark in marks))
    for length in _WORDS_IN_A_NAME:
        run = pl.concat_str((pl.col("word").shift(-step) for step in range(length)), separator=" ")
        run = pl.when(pl.col("ends").shift(1 - length)).then(run)
        is_eponym = pl.col("word").shift(-length).is_in(INSTITUTIONS) & (text == text.shift(-length))
        runs = words.with_columns(run=run).filter(text == text.shift(1 - length), ~is_eponym.fill_null(False))
        found.append(runs.filter(_among(marks, "name", runs["run"]))["text"])
    return texts.is_in(pl.concat(found).implode()).fill_null(False)


def unnamed(labels: pl.Series, marks: set[str]) -> pl.Series:
    """With "…" for a forgotten name, as in "Sales (…)". The team or group is still other people's."""
    naming = labels.filter(names_one(labels, marks)).unique()
    return labels.replace({label: _unnamed(label, marks) for label in naming}) if naming.len() else labels


def _unnamed(label: str, marks: set[str]) -> str:
    label = re.sub(_ADDRESS, lambda found: "…" if is_marked(marks, "mail", found[0].lower()) else found[0], label)
    words = list(_WORD.finditer(label))
    keys = name_keys(word[0] for word in words)
    for start, length in product(range(len(words)), (1, *_WORDS_IN_A_NAME)):
        run = keys[start : start + length]
        if any(is_marked(marks, "name", " ".join(order)) for order in (run, run[::-1])):
            return label[: words[start].start()] + "…" + _unnamed(label[words[start + len(run) - 1].end() :], marks)
    return label


def _among(marks: set[str], kind: str, texts: pl.Series) -> pl.Series:
    known = [text for text in texts.drop_nulls().unique().to_list() if is_marked(marks, kind, text)]
    return texts.is_in(known).fill_null(False)


def _referring(stored: StoredTable, rows: pl.DataFrame, kept: pl.DataFrame, marks: set[str]) -> list[str]:
    """Return the texts in a table that stand for an erased person, and are no id of a `kept` account."""
    system = stored.system or ""
    texts = pl.concat([references({stored.table: rows}), *(rows[end] for end in _ENDS.get(stored.table, ()))])
    own = kept.filter(system=system)
    is_borrowing = not (own.height or system)  # Without a list of their own, plain tables use the leading export's ids.
    found = texts.drop_nulls().unique().to_frame("text")
    found = found.filter(~pl.col("text").is_in((kept if is_borrowing else own)["id"].implode()))
    text, key = found["text"], found.select(reference_key(pl.col("text"))).to_series()
    known = _among(marks, f"id {system}", text) | _among(marks, "mail", key)
    known |= _among(marks, "name", key) | _among(marks, "word", key)
    if not system:
        bare = found.select(pl.when(is_borrowing | (text.str.len_chars() >= _LONG_ID)).then("text")).to_series()
        known |= _among(marks, "foreign", text.str.extract(r"^[^:]+:(.+)").fill_null(bare))
    return text.filter(known).to_list()


def _unmentioned(table: str, rows: pl.DataFrame, texts: list[str], marks: set[str]) -> pl.DataFrame:
    for end in _ENDS.get(table, ()):
        rows = rows.filter(~pl.col(end).is_in(texts))
    rows = rows.with_columns(unnamed(rows[column], marks) for column in _LABELS.get(table, ()))
    for column in {"about", "seeks", "offers"} & {*rows.columns}:
        rows = rows.with_columns(pl.when(~names_one(rows[column], marks)).then(column))
    if table == "people":
        return rows.with_columns(pl.when(~pl.col("manager_id").is_in(texts)).then("manager_id"))
    if table == "papers" and texts:
        authors = pl.col("authors").str.split(";").list.eval(pl.element().str.strip_chars())
        others = authors.list.eval(pl.element().filter(~pl.element().is_in(texts)))
        is_theirs = (others.list.len() < authors.list.len()).fill_null(False)
        rows = rows.filter(~is_theirs | (others.list.len() > 0))
        return rows.with_columns(authors=pl.when(is_theirs).then(others.list.join(";")).otherwise("authors"))
    if table == "facts":
        rows = rows.filter(~names_one(rows["entity"], marks) & ~rows["entity"].is_in(texts).fill_null(False))
    for column in {"facts": ("evidence", "source"), "feedback": ("comment",)}.get(table, ()):
        rows = rows.with_columns(pl.when(~names_one(rows[column], marks)).then(column))
    return rows
