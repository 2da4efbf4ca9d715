"""Who is in a programme, and on which side."""

import time
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.keys import possible_keys, rows_of
from whomto.engine.graph.links import all_groups
from whomto.engine.graph.network import UNDATED, Network
from whomto.engine.graph.unnamed import AbsentNames
from whomto.engine.kernels.arrays import Array
from whomto.errors import InputError
from whomto.introductions.options import NEW_FOR_DAYS
from whomto.introductions.programme import Programme
from whomto.notes import examples

_DAY = 86_400 * 10**6


class Roster(NamedTuple):
    """Masks over everybody. The hosts are among those `inside`."""

    inside: Array
    hosts: Array


def open_to(network: Network, programme: Programme) -> Array:
    """Return who may be in the programme, whatever they have chosen."""
    inside = network.eligible.copy()
    if programme.group:
        inside &= _members(network, programme.group)
    if programme.department:
        department = department_named(network, programme.department)
        inside &= (network.people["department"].str.to_lowercase() == department.lower()).fill_null(False).to_numpy()
    return inside | (network.eligible & _named_hosts(network, programme))


def roster(network: Network, programme: Programme, choices: pl.DataFrame) -> Roster:
    """Return who is in the programme now. `choices` has each person's key, choice and end of snooze."""
    choices = by_person(network, choices)

    def chose(*conditions: pl.Expr) -> Array:
        mask = np.zeros(network.size, bool)
        mask[choices.filter(*conditions)["row"].to_numpy()] = True
        return mask

    choice, hosts = pl.col("choice"), _named_hosts(network, programme)
    when = max([time.time(), *map(programme.moment, programme.slots[:1])])
    inside = open_to(network, programme) & ~chose((choice == "out") | (pl.col("until") > when))
    if programme.sign_up:
        inside &= chose(choice.is_in(["in", "host"])) | hosts
    if programme.hosts == "volunteers":
        hosts = chose(choice == "host")
    elif programme.hosts == "veterans":
        hosts = ~newcomers(network)
    return Roster(inside, hosts & inside)


def by_person(network: Network, choices: pl.DataFrame) -> pl.DataFrame:
    """Return the choices with each person's `row`. Who has made none has left or snoozed like anybody they may be."""
    own = choices.with_columns(row=rows_of(network, choices["person"])).drop_nulls("row")
    theirs = choices.join(possible_keys(network), left_on="person", right_on="key").join(own, on="row", how="anti")
    return pl.concat([own, theirs.with_columns(choice=pl.when(pl.col("choice") == "out").then("choice"))])


def arrivals(network: Network) -> Array:
    """Return when each person came, in days since 1970, or NaN if unknown."""
    since = network.people["joined_at"].dt.epoch("us").fill_null(network.people["since"]).to_numpy()
    return np.where((since > UNDATED) & (since < -UNDATED), since / _DAY, np.nan)


def newcomers(network: Network) -> Array:
    """Return who came shortly before the latest arrival."""
    days, eligible = arrivals(network), network.eligible
    new = eligible & (days > np.nanmax(days[eligible], initial=-np.inf) - NEW_FOR_DAYS)
    if not new.any() or new[eligible].all():
        raise InputError("Cannot tell newcomers from veterans. Import a 'joined_at' column with each start date.")
    return new


def group_named(network: Network, text: str) -> str:
    return _named(network, "group", network["groups"]["name"], text)


def department_named(network: Network, text: str) -> str:
    return _named(network, "department", network.people["department"].drop_nulls().unique(maintain_order=True), text)


def _named(network: Network, what: str, names: pl.Series, text: str) -> str:
    """Return the name that `text` stands for, in any letter case and with or without a channel's #."""
    wanted, lower = text.strip().lower(), names.str.to_lowercase()
    for fits in (names == text, lower == wanted, lower.str.strip_prefix("#") == wanted.removeprefix("#")):
        if fits.any():
            return str(names.filter(fits)[0])
    # A label such as "Sales (Ben Carter)" loses the name while Ben is absent, and its programme must go on.
    if (blanked := AbsentNames(network.people).blank(text)) != text and blanked in names:
        return blanked
    close = get_close_matches(text, names.to_list())
    advice = f"Did you mean {examples(close)}?" if close else f"Use a {what} from the imported data."
    raise InputError(f"There is no {what} '{text}'. {advice}")


def _members(network: Network, group: str) -> Array:
    inside = np.zeros(network.size, bool)
    number = (network["groups"]["name"] == group_named(network, group)).arg_true()[0]
    inside[all_groups(network).members.row(number)] = True
    return inside


def _named_hosts(network: Network, programme: Programme) -> Array:
    return _members(network, programme.host_group) if programme.hosts == "group" else np.zeros(network.size, bool)
