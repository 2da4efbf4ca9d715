"""Fit a method to a network: choose what to learn from, learn, and say what was done."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import chain
from operator import call
from typing import Any

import numpy as np

from whomto.engine.candidates.generators import even_weights, fit_generator_weights
from whomto.engine.candidates.query import Goal, Query
from whomto.engine.features import custom
from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.links import links
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array
from whomto.engine.ranking.examples import Examples, examples_at, sample_people
from whomto.engine.ranking.forest import Forest
from whomto.engine.ranking.linear import Linear
from whomto.engine.ranking.methods import LEARNERS_OF_ANY_FEATURE, Method
from whomto.engine.ranking.model import Discover, Model, Scale, feature_names, topics_of, warm_up
from whomto.engine.ranking.prior_weights import (
    CONNECT_WEIGHTS,
    DISCOVER_WEIGHTS,
    LONG_TERM_WEIGHTS,
    NEWCOMER_WEIGHTS,
    PRIOR_WEIGHTS,
    weights_for,
)
from whomto.engine.ranking.ranker import Ranker
from whomto.engine.ranking.reranker import learn_from_feedback, refine_by_feedback
from whomto.engine.ranking.staleness import link_sketch
from whomto.engine.ranking.time_split import TimeSplit, hide_links, split_at, split_times
from whomto.errors import InputError
from whomto.progress import Progress, silent
from whomto.threads import in_parallel

_SPLIT_SHARES = (0.85, 0.7, 0.95, 0.55, 0.78)
"""`auto` splits after these shares of the links, at as many of them as the budget of events allows."""
_EVENT_BUDGET = 1_000_000
_HORIZON = 0.25  # The share of the links after a split that are its labels.
_PAPER_SPLIT_SHARE = 0.8
_HIDDEN_SHARE = 0.15
_ROWS, _PAPER_ROWS = 150_000, 300_000
_FEWEST_PEOPLE = 20
_SAMPLED_PAIRS = 60_000
_PEOPLE_FOR_THE_SCALE = 30
_NO_OPENMP = (
    "LightGBM cannot train trees without OpenMP. Install it with `brew install libomp` on macOS or "
    "`apt install libgomp1` on Linux, and run `whomto build --full`."
)


def fit(
    network: Network,
    method: Method,
    feedback: Feedback | None = None,
    *,
    weights: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Model:
    """`weights` are those of a method that is a weighted sum, by signal name."""
    from threadpoolctl import threadpool_limits

    feedback = feedback or Feedback()
    model = _untrained(network, method, weights or {})
    with threadpool_limits(1, "blas"):
        if method.generators:
            model = _learn_from_links(network, method, model, progress) or _with_prior_weights(network, model)
        if method.learner == "blend":
            model = refine_by_feedback(network, model, feedback)
        elif method.learner in ("feedback", "feedback-on-strangers"):
            model = learn_from_feedback(network, model, feedback, strangers_only=method.learner != "feedback")
    warm_up(network, model)
    model = model._replace(verdicts=feedback.verdicts.height)
    return model if method.is_bounded else _with_scales(network, model)


def _with_scales(network: Network, model: Model) -> Model:
    """Set the scales so that a middling suggestion scores 0.5, for each goal."""

    def scale(goal: Goal) -> Scale:
        ranker = Ranker(network, model, Query(goal=goal))
        return Scale.of(ranker.rank(sample_people(network, _PEOPLE_FOR_THE_SCALE)).scores)

    discover = model.discover or Discover(model.generator_weights, model.linear)
    return model._replace(scale=scale("connect"), discover=discover._replace(scale=scale("discover")))


def _untrained(network: Network, method: Method, weights: Mapping[str, float]) -> Model:
    signals = [signal for signal in method.signals if signal.has_data(network)]
    if not signals:
        raise InputError(
            f"The method {method.name} has no data to work with. "
            + (
                "Import follows, messages, groups, facts or papers, or people with a manager, department or title."
                if method.name == "auto"
                else "Import the tables that it needs, or use the method auto."
            )
        )
    if method.learner in LEARNERS_OF_ANY_FEATURE:
        for name in set(network.custom_features) & set(feature_names(signals)):
            raise InputError(f"whomto has a feature called '{name}' already. Give yours another name.")
        signals += custom.signals_of(network)
    adjustable = [s.name for s in method.signals] if method.learner == "sum" and len(method.signals) > 1 else []
    for name, weight in weights.items():
        if name not in adjustable:
            raise InputError(
                f"The method {method.name} has no weight '{name}'. It has: {', '.join(adjustable) or 'none'}."
            )
        if not 0 <= weight < np.inf:
            raise InputError(f"The weight of {name} is {weight}. Give a number of 0 or more.")
    linear = Linear.plain([weights.get(signal.name, 1.0) for signal in signals for _ in signal.features])
    forest = Forest.of([], topics_of(signals)[1].tolist())
    names = [signal.name for signal in signals]
    return Model(method.name, names, even_weights(method.generators), linear, forest, "Ranks by a fixed formula.")


def _with_prior_weights(network: Network, model: Model) -> Model:
    ranker = Ranker(network, model)
    sample = ranker.score(ranker.candidates(sample_people(network, _SAMPLED_PAIRS // ranker.count)))
    linear = Linear.squashing(sample.features).weighing(weights_for(feature_names(model.signals), PRIOR_WEIGHTS))
    what = "No links" if network.link_kind == "none" else "Too few links"
    return model._replace(linear=linear, note=f"{what} to learn from, so whomto ranks people by general rules.")


def _learn_from_links(network: Network, method: Method, model: Model, progress: Progress) -> Model | None:
    """Learn from later links, or else from hidden ones. None if there are too few of either."""
    if network.link_kind == "none":
        return None
    is_auto = method.learner == "blend"
    events = max(len(links(network).time), network["messages"].height, 1)
    shares = _SPLIT_SHARES[: max(_EVENT_BUDGET // events, 1)] if is_auto else (_PAPER_SPLIT_SHARE,)
    dated = [partial(split_at, network, time, _HORIZON) for time in split_times(network, list(shares))]
    hidden = [partial(hide_links, network, _HIDDEN_SHARE, seed) for seed in range(min(len(shares), 4))]
    for splits in filter(None, (dated, hidden)):
        with_mixtures, examples, not_obvious = _gather(method, model, splits, progress)
        people = len(np.unique(examples.query_person))
        if people >= _FEWEST_PEOPLE:
            progress("Training", 0, 1)
            # Learning takes one thread, so another prepares the present meanwhile.
            tasks: list[Callable[[], Any]] = [
                partial(_learn, method, with_mixtures, examples, not_obvious),
                partial(warm_up, network, with_mixtures),
                partial(link_sketch, network),
            ]
            learned, _, sketch = in_parallel(call, tasks)
            progress("Training", 1, 1)
            note = f"Learned from how {people:,} people made new links in the past."
            if splits is hidden:
                note = f"Learned from the links of {people:,} people. With more dated links, it could learn more."
            if is_auto and not _has_openmp():
                note += f" The lists could be more accurate: {_NO_OPENMP}"
            return learned._replace(note=note, link_sketch=sketch)
    return None


def _gather(
    method: Method, model: Model, splits: Sequence[Callable[[], TimeSplit]], progress: Progress
) -> tuple[Model, Examples, Examples | None]:
    """Fit the mixtures of candidate generators on one of the later splits, and take examples from all the splits.

    The first examples are labelled by all later links. `auto` has others too, from the links that were not obvious.
    """
    progress("Replaying the past", 0, len(splits))
    is_auto, first = method.learner == "blend", splits[len(splits) // 3]()
    warm_up(first.past, model)

    def mixture(split: TimeSplit) -> Array:
        return fit_generator_weights(split.past, method.generators, split.links_of(split.people()[:1000]))

    discover = Discover(mixture(first.not_obvious()), model.linear) if is_auto else None
    model = model._replace(generator_weights=mixture(first), discover=discover)
    rows = (_ROWS if is_auto else _PAPER_ROWS) // len(splits)

    def examples(make_split: Callable[[], TimeSplit]) -> list[list[Examples]]:
        split = first if make_split is splits[len(splits) // 3] else make_split()
        found = [examples_at(split, model, "connect", rows=rows, thinned=is_auto)]
        if is_auto:
            found.append(examples_at(split.not_obvious(), model, "discover", rows=rows // 2, thinned=True))
        return found

    parts = []
    for part in in_parallel(examples, splits):
        parts.append(part)
        progress("Replaying the past", len(parts), len(splits))
    joined = list(in_parallel(Examples.joined, ([*chain(*of_goal)] for of_goal in zip(*parts, strict=True))))
    return model, joined[0], joined[1] if is_auto else None


@cache
def _has_openmp() -> bool:
    try:
        import_module("whomto.engine.ranking.boosting")
    except OSError:
        return False
    return True


def _learn(method: Method, model: Model, examples: Examples, not_obvious: Examples | None) -> Model:
    from whomto.engine.ranking import learners

    features = feature_names(model.signals)
    prior, topics = weights_for(features, PRIOR_WEIGHTS), topics_of(model.signals)[1].tolist()
    if method.learner == "svm":
        return model._replace(linear=learners.svm(examples))
    if _has_openmp():
        from whomto.engine.ranking import boosting
    elif method.learner == "mart":
        raise InputError(f"The method {method.name} is made of trees. {_NO_OPENMP}")
    if not (model.discover and not_obvious):
        trees = boosting.mart(examples, method.forest_size)
        linear = Linear.squashing(examples.features).weighing(prior * (not trees))
        return model._replace(linear=linear, forest=Forest.of(trees, topics))

    linear = learners.linear_ranker(examples, prior)
    trees = boosting.corrections([examples, not_obvious], linear) if _has_openmp() else []
    discover = model.discover
    model = model._replace(linear=linear, forest=Forest.of(trees, topics))
    connect = learners.with_long_term(examples, linear, weights_for(features, LONG_TERM_WEIGHTS))
    if len(not_obvious.query_sizes) >= _FEWEST_PEOPLE:
        linear = learners.adapt(not_obvious, linear, model.scores(not_obvious.features))

    def finished(linear: Linear, added: dict[str, float]) -> Linear:
        # Without a centre, the weight for newcomers leaves everybody else's scores as they are.
        centre = linear.centre * (weights_for(features, NEWCOMER_WEIGHTS) == 0)
        return linear.plus(weights_for(features, added | NEWCOMER_WEIGHTS))._replace(centre=centre)

    discover = discover._replace(linear=finished(linear, DISCOVER_WEIGHTS))
    return model._replace(linear=finished(connect, CONNECT_WEIGHTS), discover=discover)
