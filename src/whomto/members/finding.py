"""What a member finds by searching, and what they may read of somebody's own words."""

from dataclasses import dataclass

import numpy as np

from whomto.engine.graph.network import Network
from whomto.engine.graph.people import Person
from whomto.errors import InputError

PAGE = 30


@dataclass(frozen=True)
class Found(Person):
    reason: str
    """The evidence or, for a match by name, what tells them from a namesake."""
    introducer: Person | None
    """Who knows both, and could introduce them."""


class Results(list[Found]):
    """One page of a search. `total` counts the people on all pages."""

    total = 0


def results(network: Network, reader: int, text: str, page: int) -> Results:
    from whomto.engine.explain.reasons import sentence
    from whomto.engine.explain.search import evidence, matches

    if page < 1:
        raise InputError(f"There is no page {page}. The first is 1.")
    everybody, found = matches(network, text, reader), Results()
    rows, _, passages = (column[(page - 1) * PAGE : page * PAGE] for column in everybody)
    for person, row, passage in zip(Person.all_at(network, rows), rows.tolist(), passages.tolist(), strict=True):
        reason = sentence(evidence(network, row, passage, text, reader))
        found.append(Found(**vars(person), reason=reason, introducer=introducer_of(network, reader, row)))
    found.total = len(everybody.person)
    return found


def introducer_of(network: Network, reader: int, other: int) -> Person | None:
    from whomto.engine.explain.introducers import introducer

    via = introducer(network, reader, other)
    return None if via is None else Person.at(network, via)


def shown_answers(network: Network, reader: int, other: int) -> dict[str, str]:
    """Return those of about, seeks and offers that say something, less a job search that the reader must not see."""
    from whomto.engine.text.answers import ANSWERS, Field
    from whomto.engine.text.passages import as_written, closed, passages, passages_of
    from whomto.engine.text.search import may_see

    found, theirs = passages(network), passages_of(network, other)
    theirs = theirs[may_see(network, theirs, reader)]
    parts = {name: theirs[np.equal(found.column[theirs], Field[name.upper()])] for name in ANSWERS}
    return {name: closed(" ".join(as_written(network, at) for at in some)) for name, some in parts.items() if some.size}
