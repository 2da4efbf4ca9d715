"""Fit a method to a network."""

from collections.abc import Mapping

import numpy as np

from whomto.errors import InputError
from whomto.network.choices import Choices
from whomto.network.network import Network
from whomto.network.sparse import lookup
from whomto.progress import Progress, silent
from whomto.ranking.forest import Forest
from whomto.ranking.history import cut_at, cut_times
from whomto.ranking.linear import Linear
from whomto.ranking.methods import Method
from whomto.ranking.model import Model, feature_names, topics_of
from whomto.ranking.ranker import Ranker
from whomto.ranking.routes import even_weights


def fit(
    network: Network,
    method: Method,
    choices: Choices | None = None,
    *,
    weights: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Model:
    """`weights` are those of a method that is a weighted sum, by signal name."""
    signals = [signal for signal in method.signals if signal.has_data(network)]
    if not signals:
        raise InputError(f"The method {method.name} has no data to work with.")
    names = feature_names(signals)
    topic_of = topics_of(signals)[1].tolist()
    model = Model(
        method.name,
        [s.name for s in signals],
        even_weights(method.routes),
        Linear.plain([(weights or {}).get(s.name, 1.0) for s in signals for _ in s.features]),
        Forest.of([], topic_of),
        "A fixed formula.",
    )
    times = cut_times(network, [0.8])
    if not method.routes or not times:
        return model
    import lightgbm

    cut = cut_at(network, times[0])
    ranker = Ranker(cut.past, model)
    rows = ranker.score(ranker.candidates(cut.people()[: 60_000 // ranker.count]))
    if rows.pairs.size < 100:
        return model
    labels = lookup(cut.later, *rows.pairs)[0] > 0
    data = lightgbm.Dataset(rows.features.T, labels, group=np.diff(rows.pairs.bounds()))
    booster = lightgbm.train({"objective": "lambdarank", "verbose": -1, "num_leaves": 16, "num_threads": 1}, data, 50)
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    return model._replace(linear=Linear.plain([0.0] * len(names)), forest=Forest.of(trees, topic_of), note="Trained.")
