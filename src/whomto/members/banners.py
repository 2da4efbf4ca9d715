"""What stands above a member's list: their matches, and the requests to meet that wait for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from whomto.engine.graph.keys import row_of_key
from whomto.engine.graph.network import Network
from whomto.engine.graph.people import Person
from whomto.lists.live import LiveData
from whomto.members.requests import RequestLog, SentRequest
from whomto.store.feedback import Said


@dataclass(frozen=True)
class Banners:
    """Both have the latest first."""

    matches: list[Person] = field(default_factory=list)
    asking: list[Person] = field(default_factory=list)


def banners_of(
    data: LiveData, network: Network, readers: Mapping[str, int], said: Iterable[Said]
) -> dict[str, Banners]:
    """Return each reader's banners. `readers` has the row of each key, and `said` is all their feedback."""
    banners = {key: Banners() for key in readers}
    for one in said:
        if one.mutual and (row := row_of_key(network, one.candidate)) is not None and network.eligible[row]:
            banners[one.person].matches.append(Person.at(network, row))
    for key, waiting in waiting_requests(data, network, readers).items():
        banners[key].asking.extend(Person.at(network, sender) for sender in waiting)
    return banners


def waiting_requests(data: LiveData, network: Network, readers: Mapping[str, int]) -> dict[str, dict[int, SentRequest]]:
    """Return the requests that wait for each reader, by the sender's row. A verdict on the sender answers one."""
    waiting: dict[str, dict[int, SentRequest]] = defaultdict(dict)
    if requests := RequestLog(data.store.database).unanswered(receivers=list(readers)):
        # A dismissal also holds for whoever may be one of its two people.
        verdicts = data.feedback_from(network, {readers[request.receiver] for request in requests}).verdicts
        dismissed = set(verdicts.filter(verdict="not-interested")["person", "candidate"].iter_rows())
        for request in requests:
            sender = row_of_key(network, request.sender)
            if sender is not None and network.eligible[sender] and (readers[request.receiver], sender) not in dismissed:
                waiting[request.receiver][sender] = request
    return waiting
