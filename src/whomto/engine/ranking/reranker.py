"""Learning from what people said of their suggestions, with a pairwise linear ranker (RSR, section 8)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Pairs, integer_hash
from whomto.engine.ranking.linear import Linear
from whomto.engine.ranking.minimising import minimise
from whomto.engine.ranking.model import Model, pair_features
from whomto.notes import counted

_FEWEST_PEOPLE, _FEWEST_VERDICTS = 5, 20
_FEWEST_PEOPLE_TO_VALIDATE = 15
_MOST_OF_A_KIND = 15  # Of one person's relevant verdicts, and of their others.
_MOST_PEOPLE = 1_000
_PENALTY = 2.0  # On the squared change of the weights, against a loss of about 1 for each person.
_FOLDS = 5
_CLEAR_GAIN = 0.02


class _Preferences(NamedTuple):
    """Person number `judge[i]` found the pair `better[i]` relevant, and the pair `worse[i]` not."""

    pairs: Pairs
    judge: Array
    better: Array
    worse: Array

    @property
    def people(self) -> int:
        return int(self.judge.max(initial=-1)) + 1

    def margins(self, values: Array) -> Array:
        """How far the better pair is ahead, in values that have a last axis of pairs."""
        return values[..., self.better].astype(np.float64) - values[..., self.worse]

    def summary(self) -> str:
        return f"{counted(self.pairs.size, 'verdict')} by {counted(self.people, 'person', 'people')}"


def learn_from_feedback(network: Network, model: Model, feedback: Feedback, *, strangers_only: bool = False) -> Model:
    """RSR's reranker. The model's first signal is the walk, and feedback moves the ranking away from it."""
    liked = _preferences(network, feedback, strangers_only)
    if liked.people < _FEWEST_PEOPLE or liked.pairs.size < _FEWEST_VERDICTS:
        note = (
            f"Ranks as rsr does: there is too little feedback to learn from ({liked.summary()}). It takes "
            f"{_FEWEST_VERDICTS} by {_FEWEST_PEOPLE} people who each found somebody relevant and somebody not."
        )
        return model._replace(signal_names=model.signal_names[:1], linear=Linear.plain([1.0]), note=note)
    features = pair_features(network, model.signals, liked.pairs)
    linear = Linear.squashing(features)
    linear = linear.times(np.arange(len(features)) == 0)
    change = _weight_changes(liked, linear, features, linear.scores(features), np.ones((1, liked.people), bool))[0]
    known = "leaving out" if strangers_only else "counting as relevant"
    note = f"Reranks the walk's best candidates by {liked.summary()}, {known} those whom they know."
    return model._replace(linear=linear.plus(change), note=note)


def refine_by_feedback(network: Network, model: Model, feedback: Feedback) -> Model:
    """Adjust the linear part, if that clearly suits people whose own feedback was held out.

    Whom somebody knows says nothing of whom they would like to meet, so those verdicts are not used.
    """
    liked = _preferences(network, feedback, strangers_only=True)
    if liked.people < _FEWEST_PEOPLE_TO_VALIDATE:
        note = " There is too little feedback to learn from yet." if feedback.verdicts.height else ""
        return model._replace(note=model.note + note)
    features = pair_features(network, model.signals, liked.pairs)
    scores = model.scores(features)
    fold = np.arange(liked.people) % _FOLDS
    # The last row holds nobody out.
    *tried, change = _weight_changes(liked, model.linear, features, scores, fold != np.arange(_FOLDS + 1)[:, None])
    moved = liked.margins(np.array([model.linear.weighing(weights).scores(features) for weights in tried]))
    margins = liked.margins(scores)
    before = _agreement(liked, margins)
    after = _agreement(liked, margins + moved[fold[liked.judge], np.arange(len(margins))])
    gains = after - before
    if gains.mean() < max(_CLEAR_GAIN, 2.5 * gains.std(ddof=1) / np.sqrt(liked.people)):
        return model._replace(note=f"{model.note} Learning from {liked.summary()} did not improve the lists.")
    note = (
        f"{model.note} Adjusted by {liked.summary()}: for people held out, that put {after.mean():.0%} of their "
        f"preferences in order, up from {before.mean():.0%}."
    )
    if discover := model.discover:
        discover = discover._replace(linear=discover.linear.plus(change))
    return model._replace(linear=model.linear.plus(change), discover=discover, note=note)


def _preferences(network: Network, feedback: Feedback, strangers_only: bool) -> _Preferences:
    """Those of the people who gave verdicts of both kinds, within bounds that keep the work small."""
    rows = feedback.verdicts.filter(pl.col("verdict") != "knows") if strangers_only else feedback.verdicts
    person, candidate = rows["person"].to_numpy(), rows["candidate"].to_numpy()
    relevant = pl.col("verdict") != "not-interested"
    rows = (
        rows.with_columns(relevant=relevant, turn=integer_hash(person), order=integer_hash(person, candidate))
        .filter(network.active[person] & (person != candidate))
        .filter(pl.col("relevant").n_unique().over("person") == 2)
        .sort("turn", "order")
        .with_columns(judge=pl.col("person").rle_id())
        .filter(pl.col("judge") < _MOST_PEOPLE, pl.int_range(pl.len()).over("person", "relevant") < _MOST_OF_A_KIND)
        .with_row_index("row")
    )
    both = rows.filter("relevant").join(rows.filter(~pl.col("relevant")), on="judge").sort("row", "row_right")
    columns = (both[column].to_numpy().astype(np.int64) for column in ("judge", "row", "row_right"))
    return _Preferences(Pairs.of(rows["person"].to_numpy(), rows["candidate"].to_numpy()), *columns)


def _weight_changes(liked: _Preferences, linear: Linear, features: Array, scores: Array, samples: Array) -> Array:
    """For each row of `samples`, a mask of people, what to add to the weights so that `scores` suit them."""
    terms = linear.weighing(np.ones(len(features))).terms(features)
    spread = terms.std(axis=1, dtype=np.float64)
    spread[spread < 1e-6] = np.inf
    unit = float(scores.std()) or 1.0
    differences, margins = liked.margins(terms).T / spread, liked.margins(scores) / unit
    share = 1 / np.bincount(liked.judge)[liked.judge]  # Everybody has the same say.
    return np.array([_ranking_svm(differences, margins, share * kept[liked.judge]) for kept in samples]) * unit / spread


def _ranking_svm(differences: Array, margins: Array, importance: Array) -> Array:
    """The weights that bring `margins + differences @ weights` up to 1, under a squared hinge loss."""

    def loss(weights: Array) -> tuple[float, Array]:
        shortfall = np.maximum(1 - margins - differences @ weights, 0)
        slope = 2 * (_PENALTY * weights - (importance * shortfall) @ differences)
        return importance @ shortfall**2 + _PENALTY * weights @ weights, slope

    return minimise(loss, differences.shape[1])


def _agreement(liked: _Preferences, margins: Array) -> Array:
    """For each person, the share of their preferences that these margins have in order."""
    return np.bincount(liked.judge, (np.sign(margins) + 1) / 2) / np.bincount(liked.judge)
