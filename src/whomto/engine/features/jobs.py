"""Related jobs: two job titles with the same rare words, such as "Payroll Specialist" and "Head of Payroll"."""

import numpy as np

from whomto.engine.features.signal import Signal, Topic, has_values
from whomto.engine.features.wording import Text, Wording
from whomto.engine.graph.commonplace import is_rare
from whomto.engine.graph.links import Sets
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import profile, same
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops
from whomto.engine.text.words import words

_RARE_WORD, _COMMON_WORD = 0.02, 0.08  # Shares of all people.
_RANKS = (
    "senior sr junior jr staff principal lead leader chief officer head director vice president vp svp evp manager "
    "executive associate assistant deputy acting interim intern trainee intermediate distinguished specialist expert "
    "i ii iii iv team group global of and for the in to at "
    "leiter leiterin chef cheffe directeur directrice responsable jefe jefa directora gerente responsabile hoofd"
)
_REGIONS = "emea apac apj amer americas latam anz dach europe asia us uk north south east west central regional"
_NO_JOB = frozenset(words(f"{_RANKS} {_REGIONS}"))


@view
def title_words(network: Network) -> Sets:
    """The words of each person's title that say what they do. A rank, a region or a note in brackets does not."""
    code, number = profile(network).title, dict[str, int]()
    codes, holder = np.unique(code, return_index=True)
    titles = network.people["title"].gather(holder[codes >= 0]).str.replace_all(r"\(.*\)", " ")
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


def _relatedness(network: Network, pairs: Pairs) -> Array:
    """Return among how many people two jobs are related, or infinity if they are not.

    One title must have all the words of the other. So "Field Marketing" and "Field Security" are not related.
    """
    (cosine, count, rarity), (_, _, rarest) = shared_words(network).sums_and_vias(pairs)
    of_person, members = title_words(network)
    mine, theirs = (of_person.indptr[people + 1] - of_person.indptr[people] for people in pairs)
    holders = members.indptr[rarest + 1] - members.indptr[rarest]
    holds = (count > 0) & (count == np.minimum(mine, theirs)) & is_rare(network, holders, _COMMON_WORD)
    # One common word can have two senses, as in "Sales Development" and "VP of Development".
    holds &= (count > 1) | (mine == theirs) | is_rare(network, holders, _RARE_WORD)
    return np.where(holds, 2 / np.maximum(rarity * cosine, 1e-9), np.inf)


def are_related(network: Network, pairs: Pairs) -> Array:
    return np.isfinite(_relatedness(network, pairs))


def _tie(network: Network, pairs: Pairs) -> Wording:
    """An equal title is left to the tie that names it."""
    among, title = _relatedness(network, pairs), Text(network.people["title"], pairs.candidate)
    holds, relations = np.isfinite(among) & (same(profile(network).title, pairs) == 0), ("related job", "title")
    return Wording(pairs).when(holds, "their job is related to yours", title, among=among, relations=relations)


RELATED_JOBS = Signal(
    "jobs",
    Topic("Related jobs", _tie, "job"),
    ("job_likeness",),
    lambda network, pairs: shared_words(network).sums(pairs)[:1],
    has_values("title"),
)
