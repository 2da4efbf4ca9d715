"""Repeated contact: how much, and how lately, people write to and with each other."""

import numpy as np

from whomto.network.arrays import Array, Csr, Pairs, ratio
from whomto.network.links import ages, contacts, decay
from whomto.network.network import Network, view
from whomto.network.sparse import TwoHops, lookup
from whomto.signals.signal import Signal, Topic, Wording, named

ALWAYS, LATELY, NOW, SENT_LATELY, RECEIVED_LATELY = range(5)
HALF_LIFE = {LATELY: 0.12, NOW: 0.025}


@view
def volumes(network: Network) -> Csr:
    """The contact between each two people, whoever began it, in the channels named above."""
    source, target, time, weight, _ = contacts(network)
    age = ages(time)
    lately, now = weight * decay(age, HALF_LIFE[LATELY]), weight * decay(age, HALF_LIFE[NOW])
    nothing = np.zeros_like(lately)
    channels = [(weight, weight), (lately, lately), (now, now), (lately, nothing), (nothing, lately)]
    ends = np.concatenate((source, target)), np.concatenate((target, source))
    return Csr.of(*ends, network.size, *map(np.concatenate, channels))


@view
def contact_paths(network: Network) -> TwoHops:
    """The chance of a two-step walk along the square root of each channel, and the cosine of two people."""
    volume = volumes(network)
    damped = np.sqrt(volume.values)
    shares = [np.nan_to_num(ratio(c, np.repeat(volume.sums(c), volume.degrees()))) for c in damped.T]
    graph = volume.weighted(*shares)
    sums = [(ALWAYS, 1.0, ALWAYS), (LATELY, 1.0, LATELY), (NOW, 1.0, NOW), (SENT_LATELY, 1.0, SENT_LATELY)]
    sums += [(SENT_LATELY, 1.0, RECEIVED_LATELY)]
    return TwoHops.of(graph, graph, sums)


def _features(network: Network, pairs: Pairs) -> list[Array]:
    return list(contact_paths(network).sums(pairs))


@view
def shown_messages(network: Network) -> TwoHops:
    """The reader's own messages as a first hop, and public ones as a second; channel 1 counts those received."""
    source, target, public = network.columns("messages", "source", "target", "public")
    ends = np.concatenate((source, target)), np.concatenate((target, source))
    received = np.repeat([0, 1], len(source))
    counts = Csr.of(*ends, network.size, 1, received, np.tile(public, 2))
    own = counts.weighted(np.ones(len(counts.indices)), counts.values[:, 1])
    in_public = own.where(counts.values[:, 2] > 0)
    rarity = ratio(network.active, np.log(in_public.degrees() + 2))
    return TwoHops.of(own, in_public, [(0, network.active, 0), (0, rarity, 0)])


def common_contacts_reason(network: Network, pairs: Pairs) -> Array:
    (count, _), (_, via) = shown_messages(network).sums_and_vias(pairs)
    return Wording(pairs).listing(count, "you have both been in touch with {}", named(network, via)).clauses


def _direct_reason(network: Network, pairs: Pairs) -> Array:
    count = lookup(shown_messages(network).left, *pairs)[1]
    wording = Wording(pairs).when(count == 1, "has written to you")
    return wording.when(count > 1, "has written to you {:,} times", count).clauses


def has_contacts(network: Network) -> bool:
    return network["messages"].height > 0 or network["authorships"].height > 0


COMMON_CONTACTS = Topic("Contacts in common", common_contacts_reason)
YOUR_MESSAGES = Topic("Messages between you", _direct_reason)

DIRECT = Signal(
    "direct-contact",
    YOUR_MESSAGES,
    ("contact", "contact_lately", "contact_now"),
    lambda network, pairs: lookup(volumes(network), *pairs)[:3],
    has_contacts,
)
PATHS = Signal(
    "contact-paths",
    COMMON_CONTACTS,
    ("contact_walk", "contact_walk_lately", "contact_walk_now", "contact_walk_sent", "contact_walk_received"),
    _features,
    has_contacts,
)
