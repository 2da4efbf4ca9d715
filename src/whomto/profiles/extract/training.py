"""Labels by distant supervision (RSR, section 5.2.2), and the fit of the relation classifier."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from whomto.profiles.extract.features import ABOUT_OTHERS
from whomto.profiles.extract.mentions import Mention
from whomto.profiles.extract.registry import key
from whomto.profiles.extract.relations import RELATIONS, Weights
from whomto.profiles.extract.spans import INSTITUTIONS

Known = dict[str, set[str]]
"""One person's relations to each entity, by the `key` of its name."""

_PENALTY = 0.3
_REPEATS = 3  # So that one long list does not outweigh many pages.


@dataclass(frozen=True)
class Example:
    features: tuple[str, ...]
    relation: str


def cv_facts(mentions: Iterable[Mention]) -> Known:
    """What a CV says by the section that each name stands in."""
    known: Known = defaultdict(set)
    for mention in mentions:
        section, form = mention.passage.section, mention.span.form
        relations = known[key(mention.span.name)]
        if section in ("education", "employment") and form in INSTITUTIONS:
            relations.add(section)
        elif section == "education" and form == "person" and "left=advised" in mention.features:
            relations.add("advisor")
    return known


def examples(mentions: Iterable[Mention], known: Known, *, complete: bool) -> Iterator[Example]:
    """Label a page's mentions by what is known of its owner. Unless that is `complete`, unknown names are skipped.

    Not every mention of one's university says that one studied there. So a relation labels the mentions whose
    context agrees with it, and the entity's other mentions stay unlabelled.
    """
    grouped = defaultdict(list)
    for mention in mentions:
        is_cited = mention.passage.section == "publication" or "cited" in mention.features
        if is_cited and "hint=education, left" not in mention.features:
            yield Example(mention.features, "publication")
        elif ABOUT_OTHERS in mention.features:
            yield Example(mention.features, "other")
        else:
            grouped[key(mention.span.name)].append(mention)
    for entity, group in grouped.items():
        for relation in sorted(known.get(entity, ())):
            cue = "left=advised" if relation == "advisor" else f"hint={relation}"
            agreeing = [m for m in group if cue in m.features and m.passage.section not in ("event", "award", "news")]
            chosen = agreeing or (group[:1] if relation == "advisor" else [])
            yield from (Example(mention.features, relation) for mention in chosen[:_REPEATS])
        # A CV's sections say nothing sure of a name that does not look like an institution's.
        if not known.get(entity) and (complete or (entity in known and group[0].span.form in INSTITUTIONS)):
            yield from (Example(mention.features, "other") for mention in group[:_REPEATS])


def fit(labelled: Sequence[Example], prior: Weights) -> Weights:
    """Multinomial logistic regression, with weights that stay near `prior` where the examples say little."""
    rows = [example.features for example in labelled]
    names = sorted({feature for features in rows for feature in features} | prior.keys())
    columns = {name: column for column, name in enumerate(names)}
    indices = [columns[feature] for features in rows for feature in features]
    matrix = csr_array((np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))
    labels = np.array([[example.relation == relation for relation in RELATIONS] for example in labelled])
    start = np.array([prior.get(name, [0.0] * len(RELATIONS)) for name in names])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        shift = flat.reshape(start.shape)
        logs = log_softmax(matrix @ (start + shift), axis=1)
        gradient = matrix.T @ (np.exp(logs) - labels) + 2 * _PENALTY * shift
        return _PENALTY * (shift**2).sum() - logs[labels].sum(), gradient.ravel()

    shift = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B").x
    return dict(zip(names, (start + shift.reshape(start.shape)).tolist(), strict=True))
