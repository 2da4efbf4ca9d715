"""What says nothing about two people who share it: a thing that most people have, or an answer that names no thing."""

import numpy as np
import polars as pl

from whomto.engine.graph.links import Sets, groups, ties
from whomto.engine.graph.names import name_key
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr

LARGE_CIRCLE = 0.15
"""A group or a department with more than this share of people is too large to tie two of its members."""
_WELL_KNOWN = 8

_NO_ANSWER = (
    r"n ?a|none|nil|null|no|nothing|unknown|tb[acd]|et al|others?|anonymous|various|misc(ellaneous)?|xx+|"
    r"(not|un) ?(applicable|available|specified|assigned|disclosed|listed|provided|sure|set)|prefer not to (say|answer)"
)
_NO_EMPLOYER = (
    r"(self ?employed|freelanc(e|er|ing)|independent|indie|unaffiliated|stealth( mode)?|private|personal|individual)"
    r"( (researcher|scholar|consultant|contractor|developer|contributor|person|capacity|start ?up|company|ai))*|"
    r"self|me|myself|retired|unemployed|student|confidential|start ?up|"
    r"no (affiliation|company|employer|organi[sz]ation|institution)|between (jobs|roles)|open to work|"
    r"selb(st)?standig|freiberuflich|independant|autonomo|zzp"
)
_FOR_EVERYBODY = (
    r"#? ?(general|random|announcements?|everyone|everybody|all( (company|staff|hands|employees|users|members))?|"
    r"(virtual |random )?coffee (roulette|chats?|budd(y|ies)|lottery|pals)|(virtual|random) coffee|"
    r"lunch (roulette|lottery)|donut( .*)?|whomto( .*)?)"
)


def is_no_answer(name: pl.Expr) -> pl.Expr:
    """Whether a text is what people type when they have no answer, such as "N/A" or "tbd"."""
    return name_key(name).str.contains(f"^(|{_NO_ANSWER})$")


def is_no_organisation(name: pl.Expr) -> pl.Expr:
    """Whether an affiliation or an employer names none, as "Self-employed" and "Stealth" do."""
    return name_key(name).str.contains(f"^(|{_NO_ANSWER}|{_NO_EMPLOYER})$")


def is_for_everybody(group: pl.Expr) -> pl.Expr:
    """Whether a group's name shows that it has no subject: it is for all staff, or for signing up to introductions."""
    return name_key(group).str.replace_all("_", " ").str.contains(f"^{_FOR_EVERYBODY}$")


def is_front_matter(title: pl.Expr) -> pl.Expr:
    """Whether a paper's title says nothing of its subject, as "Preface" does."""
    return title.str.contains(r"(?i)^\W*(preface|foreword|introduction|editorial|front ?matter|erratum|errata)\W*$")


def most_sharing(people: int, share: float = 0.25) -> float:
    """Return how many out of `people` may share a thing before it is too common to be a reason.

    That is `share` of them. In a small workspace it is more, and in a tiny one everybody.
    """
    return max(share * people, min(30, 0.7 * people), 10)


def is_rare(network: Network, sharing: Array, share: float = 0.25) -> Array:
    """Return whether each of these numbers of people is few enough to be a reason."""
    return sharing <= most_sharing(int(np.count_nonzero(network.eligible)), share)


def through_people(network: Network, graph: Csr, via: Array, count: Array) -> Array:
    """Return among how many people a tie by `count` people in common holds, of whom `via` has the fewest contacts.

    It is infinite if there is nobody in common, or only a few whom nearly everybody knows.
    """
    among = (graph.indptr[via + 1] - graph.indptr[via]) / np.maximum(count, 1)
    # A person in common is a step further away than a shared group of the same size, so it counts half.
    return np.where((count > 0) & (among <= most_sharing(network.population, 0.5)), 2 * among + 2, np.inf)


@view
def well_known(network: Network) -> Array:
    """Who has many times the average number of links. Nearly everybody has some loose tie to them."""
    links = ties(network).in_degree
    return links > max(_WELL_KNOWN * links.sum() / max(network.population, 1), 20)


@view
def telling_groups(network: Network) -> Sets:
    """The groups that a reason may name, with their members. The other groups are empty here."""
    of_person, members = groups(network)
    name = pl.col("name")
    pointless = network["groups"].select(is_for_everybody(name) | is_no_answer(name)).to_series().to_numpy()
    telling = ~pointless & is_rare(network, members.sums(network.eligible[members.indices]), LARGE_CIRCLE)
    return Sets(of_person.where(telling[of_person.indices]), members.where(telling[members.rows()]))
