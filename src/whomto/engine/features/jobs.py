"""Related jobs: two job titles with the same rare words, such as "Payroll Specialist" and "Head of Payroll"."""

import numpy as np

from whomto.engine.features.signal import Signal, Topic, has_values
from whomto.engine.features.wording import Wording
from whomto.engine.graph.commonplace import LARGE_CIRCLE, is_rare
from whomto.engine.graph.links import Sets
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import profile, same
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops
from whomto.engine.text.words import words

CLOSE = 0.45
"""The least cosine of two titles at which the jobs are called related."""
_RARE_WORD = 0.02
_RANKS = (
    "senior sr junior jr staff principal lead leader chief officer head director vice president vp svp evp manager "
    "associate assistant deputy acting interim intern trainee intermediate distinguished specialist expert "
    "i ii iii iv team group global of and for the in to at"
)
_REGIONS = "emea apac apj amer americas latam anz dach europe asia us uk north south east west central regional"
_NO_JOB = frozenset(words(f"{_RANKS} {_REGIONS}"))


@view
def title_words(network: Network) -> Sets:
    """The words of each person's title that say what they do. Words for a rank or a region do not."""
    code, number = profile(network).title, dict[str, int]()
    codes, holder = np.unique(code, return_index=True)
    titles = network.people["title"].gather(holder[codes >= 0])
    found = [[number.setdefault(w, len(number)) for w in sorted({*words(title)} - _NO_JOB)] for title in titles]
    rows = np.repeat(codes[codes >= 0] + 1, [*map(len, found)])
    of_person = Csr.of(rows, [word for row in found for word in row], code.max(initial=0) + 2).take(code + 1)
    return Sets.of(of_person.rows(), of_person.indices, network.size, len(number))


@view
def shared_words(network: Network) -> TwoHops:
    """The TF-IDF cosine of two titles, how many words they share, and a weight that is largest for the rarest."""
    of_person, holders = title_words(network)
    count = np.maximum(holders.degrees(), 1)
    idf = np.log(1 + network.population / count)[of_person.indices]
    unit = of_person.weighted(idf / np.sqrt(of_person.sums(idf**2))[of_person.rows()], np.ones(len(idf)))
    return TwoHops.of(unit, unit.transposed(holders.size), [(0, 1.0, 0), (1, 1.0, 1), (1, 1 / count, 1)])


def job_likeness(network: Network, pairs: Pairs) -> Array:
    return shared_words(network).sums(pairs)[0]


def _tie(network: Network, pairs: Pairs) -> Wording:
    """An equal title is left to the tie that names it."""
    (cosine, count, rarity), (_, _, rarest) = shared_words(network).sums_and_vias(pairs)
    indptr = title_words(network).members.indptr
    holders = indptr[rarest + 1] - indptr[rarest]
    holds = (cosine >= CLOSE) & (same(profile(network).title, pairs) == 0) & is_rare(network, holders, LARGE_CIRCLE)
    # One common word can have two senses, as in "Sales Development" and "VP of Development".
    holds &= (count > 1) | (cosine > 0.99) | is_rare(network, holders, _RARE_WORD)
    return Wording(pairs).when(holds, "their job is related to yours", among=2 / np.maximum(rarity * cosine, 1e-9))


RELATED_JOBS = Signal(
    "jobs",
    Topic("Related jobs", _tie, "job"),
    ("job_likeness",),
    lambda network, pairs: [job_likeness(network, pairs)],
    has_values("title"),
)
