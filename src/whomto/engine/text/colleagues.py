"""What colleagues must not read: a person's job search and, at an event, any of their answers."""

import numpy as np
import polars as pl

from whomto.engine.graph.names import name_key
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import arrivals
from whomto.engine.text.answers import has_answers

_GENERIC = (
    r"\b(the|of|for|and|at|de|university|universitat|universite|universidad|institute|college|school|national|"
    r"self ?employed|freelanc\w*|independent|student|unemployed|stealth|n a|na|none|between (jobs|roles)|"
    r"open to work)\b"
)
_FREE_MAIL = (
    r"@(gmail|googlemail|outlook|hotmail|live|msn|yahoo|icloud|me|aol|proton|protonmail|pm|gmx|web|posteo|mail|"
    r"fastmail|yandex|qq|163|126|example)\.[a-z.]{2,6}$"
)


@view
def firms(network: Network) -> Csr:
    """For each person, the numbers of the firms where they may work.

    A firm is known by the first telling word of an affiliation or the name in a work address, so that "Acme Inc.",
    "ACME Robotics" and acme.com are one. The affiliation as imported counts too, so changing one's own opens nothing.
    """
    people = network.people.with_columns(person=pl.int_range(pl.len(), dtype=pl.Int32))
    email = pl.col("email").str.to_lowercase()
    host = pl.when(~email.str.contains(_FREE_MAIL)).then(email).str.replace(r"\.(ac|co|com|edu|org|gov)\.\w\w$", ".x")
    names = [
        pl.col("institution"),
        pl.col("imported_institution"),
        host.str.extract(r"[@.]([^@.]+)\.[^@.]+$"),
    ]
    named = pl.concat(people.select("person", firm=name.str.split(";")).drop_nulls().explode("firm") for name in names)
    key = name_key(pl.col("firm")).str.replace_all(_GENERIC, "").str.strip_chars()
    keys = pl.concat(
        [
            named.select("person", firm=key.str.extract(r"^\S+", 0)),
            named.select("person", firm=key.str.replace_all(" ", "")),
        ]
    )
    keys = keys.filter(pl.col("firm") != "").unique()
    return Csr.of(keys["person"].to_numpy(), keys["firm"].rank("dense").to_numpy(), network.size)


def may_see_job_search(network: Network, pairs: Pairs) -> Array:
    """Return whether each pair's person is known to work somewhere, and not where the candidate may."""
    known, (may_read, may_be_read, is_staff) = firms(network), _have_said(network)
    has_firm = (known.indptr[pairs.person + 1] > known.indptr[pairs.person]) | is_staff[pairs.person]
    are_colleagues = _share_a_firm(known, pairs) | (is_staff[pairs.person] & is_staff[pairs.candidate])
    return ~are_colleagues & has_firm & may_read[pairs.person] & may_be_read[pairs.candidate] & np.not_equal(*pairs)


def are_colleagues_at_an_event(network: Network, pairs: Pairs) -> Array:
    """Return whether each pair works at one firm, in a workspace that is not that firm's own.

    What people tell an event is not meant for their employer, and a job search can be worded in any way. So such
    colleagues read none of each other's answers.
    """
    if not is_an_event(network):
        return np.zeros(pairs.size, bool)
    return _share_a_firm(firms(network), pairs) & np.not_equal(*pairs)


def is_an_event(network: Network) -> bool:
    return bool(_is_an_event(network)[0])


def _share_a_firm(known: Csr, pairs: Pairs) -> Array:
    return arrivals(known.take(pairs.people()), known, int(known.indices.max(initial=0)) + 1, pairs) > 0


@view
def _is_an_event(network: Network) -> Array:
    """Return, as one flag, whether there are answers, no org chart, and no firm with over half of the members."""
    if not has_answers(network) or network.has("manager"):
        return np.array([False])
    members = np.flatnonzero(network.people["member"].to_numpy())
    return np.array([2 * np.bincount(firms(network).take(members).indices, minlength=1).max() <= len(members)])


@view
def _have_said(network: Network) -> tuple[Array, Array, Array]:
    """Return whose firm an import tells of, whose an import or they themselves do, and who is on the staff list.

    A reader could type any firm. Somebody who gives none may work at any reader's. Everybody with a manager, a report
    or a department is on one staff list.
    """
    has_work_address = ~pl.col("email").str.to_lowercase().str.contains(_FREE_MAIL).fill_null(True)
    is_staff = pl.any_horizontal(pl.col("manager", "department").is_not_null())
    imported = has_work_address | is_staff | pl.col("imported_institution").is_not_null()
    said = network.people.select(
        imported=imported,
        either=imported | pl.col("institution").is_not_null(),
        staff=is_staff | pl.int_range(pl.len(), dtype=pl.Int32).is_in(pl.col("manager").implode()),
    )
    imported_firm, any_firm, staff = (column.to_numpy(writable=True) for column in said)
    return imported_firm, any_firm, staff
