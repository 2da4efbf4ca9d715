"""What a review of two people does to the register: it merges their keys, parts them, or settles a doubt."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from whomto.errors import InputError, UnknownPersonError
from whomto.ingest.changes import Edit
from whomto.ingest.decisions import StoredDecision, reviewed
from whomto.ingest.duplicates import EARLIER, Pair, account_rows, with_people
from whomto.ingest.linkage.accounts import decided, fingerprints
from whomto.ingest.linkage.records import IS_LISTED, Standing, digest
from whomto.store.register import DOUBTS, Register


def review_people(
    register: Register,
    accounts: pl.DataFrame,
    decisions: list[StoredDecision],
    pairs: Iterable[Pair],
    same: bool | None,
) -> Edit:
    """Return the edit for one answer on all these pairs. `same=None` takes an earlier answer back."""
    pairs = list(pairs)
    if any((text or "").startswith(EARLIER) for text in pairs[0]):
        earlier, now = sorted(pairs[0], key=lambda text: not (text or "").startswith(EARLIER))
        return _settle_doubt(register, accounts, (earlier or "").removeprefix(EARLIER), now, same)
    rows = account_rows(accounts, pairs)
    edit = Edit(register, with_people(accounts, decisions, rows, same))
    keys = accounts.select(pl.col("earlier").drop_nulls().first().over("person")).to_series()
    if same:
        merges, labels = dict[str, str](), dict[str, bytes]()
        prints, members = fingerprints(accounts), set(register.records.filter("was_member")["key"])
        for pair in ((one, other) for one, other in rows if other is not None):
            _refuse_two_of_one_list(accounts, *pair)
            kept, lost = (merges.get(keys[row], keys[row]) for row in sorted(pair))
            if kept != lost:
                merges = {old: kept if key == lost else key for old, key in merges.items()} | {lost: kept}
                if {kept, lost} <= members:  # Or else only one of them can have typed anything.
                    labels |= {keys[one]: _label(prints[one], prints[other]) for one, other in (pair, pair[::-1])}
        return _merged(replace(edit, labels=labels), merges)
    ((one, other),) = rows
    if other is not None and keys[one] == keys[other]:
        return _parted(edit, accounts, decisions, sorted((one, other)), same)
    ends = [keys[row] for row in (one, other) if row is not None]
    is_theirs = pl.col("other").is_in(ends) & (pl.col("key").is_in(ends) | (other is None))
    return replace(edit, register=_with_state(register, is_theirs, "open" if same is None else "different"))


def _refuse_two_of_one_list(accounts: pl.DataFrame, one: int, other: int) -> None:
    """Two rows of one list become one only where the review names those two rows."""
    named = accounts[[one, other]]
    lists = [accounts.filter(IS_LISTED, person=person) for person in named["person"]]
    shared = {*lists[0]["side"]} & {*lists[1]["side"]}
    if (
        named["person"].n_unique() == 2
        and shared
        and not (named["side"].n_unique() == 1 and named["side"][0] in shared)
    ):
        at = 0 if named["side"][0] not in shared else 1
        raise InputError(
            f"'{named['key'][at]}' has been joined to '{named['person'][at]}' already, so this would make one person "
            "of two on the same list. Nothing was changed. If the earlier decision was wrong, undo it first."
        )


def _merged(edit: Edit, merges: dict[str, str]) -> Edit:
    register = edit.register
    records = register.records.with_columns(pl.col("key").replace(merges))
    doubts = register.doubts.with_columns(pl.col("key", "other").replace(merges))
    doubts = pl.concat([doubts, Register.merged(merges)])
    return replace(edit, register=replace(register, records=records, doubts=doubts), merges=merges)


def _label(own: tuple[str, ...], other: tuple[str, ...]) -> bytes:
    """Return the label for one side of a decision, from the fingerprints of both."""
    return digest(repr((own, other))).encode()


def _parted(
    edit: Edit, accounts: pl.DataFrame, decisions: list[StoredDecision], rows: list[int], same: bool | None
) -> Edit:
    """Give the second account a key of its own, and the rows that it had before a review joined the two.

    Nobody knows who made which choice since then, so what protects holds for both.
    """
    register, key, account = edit.register, edit.register.new_keys(1)[0], accounts.row(rows[1], named=True)
    nodes, owners = accounts["node"], dict[bytes, str | None]()
    for decision, left, right in decided(accounts, reviewed(decisions).people):
        if decision.same and right is not None and {nodes[left], nodes[right]} == {*nodes[rows]}:
            sides = (
                (decision.left, decision.right) if nodes[left] == account["node"] else (decision.right, decision.left)
            )
            owners = {_label(*sides): key, _label(*sides[::-1]): None}
    is_it = pl.int_range(pl.len()) == pl.lit(account["record"])
    records = register.records.with_columns(
        pl.when(is_it).then(pl.lit(key)).otherwise("key").alias("key"), pl.col("member", "was_member") & ~is_it
    )
    is_listed, earlier = account["standing"] in (Standing.ATTENDEE, Standing.STAFF), account["earlier"]
    # A chat account that waits for review again may still be the listed person's, so its protections hold for them.
    doubt = pl.DataFrame([(earlier, key, None, "open")] * (same is None and not is_listed), DOUBTS, orient="row")
    register = replace(
        register, records=records, doubts=pl.concat([register.doubts, doubt]), issued=register.issued + 1
    )
    return replace(edit, register=register, splits={key: earlier} if is_listed else {}, owners=owners)


def _settle_doubt(
    register: Register, accounts: pl.DataFrame, other: str, person: str | None, same: bool | None
) -> Edit:
    if person is None:
        raise InputError(f"Name the person who may be '{EARLIER}{other}'.")
    ((row, _),) = account_rows(accounts, [(person, None)])
    key = register.present().filter(person=accounts["person"][row])["key"][0]
    is_it = (pl.col("key") == key) & (pl.col("other") == other) & (pl.col("state") != "same")
    if register.doubts.filter(is_it).is_empty():
        raise UnknownPersonError(f"whomto has no doubt whether '{person}' is that person. See `whomto duplicates`.")
    if not same:
        return Edit(_with_state(register, is_it, "open" if same is None else "different"))
    if other in register.erased_keys():
        return Edit(register.erasing([key]))
    if now := register.present().filter(IS_LISTED, key=other)["person"].first():
        raise InputError(f"That earlier person is '{now!s}' now. If both are one person, give their two ids.")
    listed = register.present().filter(IS_LISTED)["key"].implode()
    is_rival = (pl.col("other") == other) & pl.col("key").is_in(listed)
    return _merged(Edit(_with_state(register, is_rival, "different")), {other: key})


def _with_state(register: Register, which: pl.Expr, state: str) -> Register:
    changed = pl.when(which, pl.col("state") != "same").then(pl.lit(state)).otherwise("state")
    return replace(register, doubts=register.doubts.with_columns(state=changed))
