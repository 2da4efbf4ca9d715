"""Whether a model may stay in use on a network that has moved on."""

import numpy as np

from whomto.network.arrays import scramble
from whomto.network.choices import Choices
from whomto.network.links import links
from whomto.network.network import Network
from whomto.ranking.methods import Method
from whomto.ranking.model import Model

_SKETCH_SIZE = 512
_LINKS_IN_COMMON = 0.9
_MORE_FEEDBACK = 1.2


def link_sketch(network: Network) -> list[int]:
    """The smallest hashes of the links. Two networks share about as many of them as of their links."""
    source, target, _ = links(network)
    by_id = network.people["id"].hash().to_numpy() >> np.uint64(32)
    hashes = scramble(by_id[source], by_id[target])
    smallest = np.sort(hashes[hashes < 4 * _SKETCH_SIZE / max(len(hashes), 1)])[:_SKETCH_SIZE]
    return (smallest * 2**53).astype(np.int64).tolist()


def is_fresh(model: Model, network: Network, method: Method, choices: Choices) -> bool:
    """True until a tenth of the links differ, a signal gains or loses its data, or feedback grows by a fifth.

    A model that did not learn from links is never kept: making it again costs next to nothing.
    """
    signals = [signal.name for signal in method.signals if signal.has_data(network)]
    if not model.link_sketch or (model.method, list(model.signal_names)) != (method.name, signals):
        return False
    then, now = set(model.link_sketch), set(link_sketch(network))
    sample = set(sorted(then | now)[:_SKETCH_SIZE])
    same_links = len(sample & then & now) >= _LINKS_IN_COMMON * len(sample)
    return same_links and model.verdicts <= choices.feedback.height <= _MORE_FEEDBACK * model.verdicts
