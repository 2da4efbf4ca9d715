"""Who is who from one import to the next, whatever became of their ids.

Each person has marks, and two rows with a mark in common are one person. The surest kind of mark is tried first.
"""

from enum import IntEnum

import polars as pl

from whomto.network.names import account_mark, name_key


class Mark(IntEnum):
    ACCOUNT = 0
    NAME_AND_EMAIL = 1
    ID_AND_EMAIL = 2
    ID_AND_NAME = 3
    EMAIL = 4
    NAME = 5
    ID_AND_WORD = 6


MARKS = {"id": pl.String, "kind": pl.Int8, "mark": pl.String, "has_email": pl.Boolean}

_MAY_MERGE = (Mark.ACCOUNT, Mark.NAME_AND_EMAIL)
_YIELDS_TO_EMAIL = (Mark.NAME, Mark.ID_AND_WORD)


def identities(people: pl.DataFrame) -> pl.DataFrame:
    """What tells a network's people apart."""
    accounts = pl.col("accounts") if "accounts" in people.columns else pl.lit(None, pl.List(pl.String))
    return people.select("id", "name", "email", accounts=accounts.list.join("\x1f"))


def marks_of(everybody: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The marks of some of these `identities`. Somebody who is known only as an id has none."""
    id_, name, email = pl.col("id"), pl.col("name"), pl.col("email")
    own = pl.when((name != id_) | email.is_not_null()).then(account_mark(pl.lit("")))
    people = everybody.with_columns(
        accounts=pl.coalesce("accounts", own).str.split("\x1f"),
        email=pl.coalesce(email, pl.when(id_.str.contains(r"^[^\s:]+@\S+$")).then(id_)).str.to_lowercase(),
        name=name_key(pl.when((name != id_) | name.str.contains(r"\s")).then(name)),
    )

    def unique(text: pl.Expr) -> pl.Expr:
        return pl.when(text.is_unique()).then(text)

    def both(one: pl.Expr, other: pl.Expr) -> pl.Expr:
        return pl.concat_str(one, other, separator="\n")

    single = {
        Mark.NAME_AND_EMAIL: unique(both(name, email)),
        Mark.ID_AND_EMAIL: both(id_, email),
        Mark.ID_AND_NAME: both(id_, name),
        Mark.EMAIL: unique(email),
        Mark.NAME: unique(name),
    }
    people = people.with_columns(mark.alias(kind.name) for kind, mark in single.items()).filter(
        id_.is_in(ids.implode())
    )
    people = people.with_columns(has_email=email.is_not_null())
    words = people.with_columns(name.str.split(" ")).explode("name")
    parts = [
        people.select("id", "has_email", kind=Mark.ACCOUNT.value, mark="accounts").explode("mark"),
        *(people.select("id", "has_email", kind=kind.value, mark=kind.name) for kind in single),
        words.select("id", "has_email", kind=Mark.ID_AND_WORD.value, mark=both(id_, name)),
    ]
    return pl.concat(parts).drop_nulls("mark").select(*MARKS).cast(pl.Schema(MARKS))


def successors(before: pl.DataFrame, after: pl.DataFrame) -> dict[str, str]:
    """From two frames of marks, the id that each earlier person has now. Only the surest marks make one of two."""
    found = pl.DataFrame(schema={"id": pl.String, "now": pl.String})
    for kind in Mark:
        earlier = before.filter(kind=kind.value).join(found, on="id", how="anti")
        later = after.filter(kind=kind.value).rename({"id": "now"})
        if kind not in _MAY_MERGE:
            later = later.join(found, on="now", how="anti")
        pairs = earlier.join(later, on="mark", maintain_order="left")
        if kind in _YIELDS_TO_EMAIL:
            pairs = pairs.filter(~(pl.col("has_email") & pl.col("has_email_right")))
        pairs = pairs.select("id", "now").unique("id", keep="first", maintain_order=True)
        found = pl.concat([found, pairs if kind in _MAY_MERGE else pairs.unique("now", keep="none")])
    return dict(found.iter_rows())
