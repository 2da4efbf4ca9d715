"""Each method is a row of data: the signals that it may use, and how it learns."""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

from whomto.engine.candidates.generators import CHART_GENERATORS, GENERATORS, NETWORK_GENERATORS
from whomto.engine.features import (
    FAMILIES,
    SENSOR_FAMILIES,
    content,
    custom,
    geo,
    navigator,
    neighbours,
    org,
    relational,
    traits,
    walks,
)
from whomto.engine.features.signal import Signal
from whomto.errors import InputError

Learner = Literal["blend", "mart", "svm", "sum", "feedback", "feedback-on-strangers"]
LEARNERS_OF_ANY_FEATURE = ("blend", "mart", "svm")


@dataclass(frozen=True)
class Method:
    """Candidates come by `generators`. Without any, the signals that can rank alone score everybody."""

    name: str
    learner: Learner
    signals: tuple[Signal, ...]
    generators: tuple[str, ...] = ()
    forest_size: tuple[int, int] | None = None
    """The trees and leaves of `mart`, if it is not to search for them."""
    is_bounded: bool = False
    """Whether the formula's own scores run from 0 to 1, and so are shown as they are."""


_EVERYTHING = tuple(chain(*FAMILIES.values()))
_SENSOR = tuple(chain(*SENSOR_FAMILIES.values()))
_NETWORK = (*SENSOR_FAMILIES["social"], traits.YOUR_LINKS, traits.THEIR_LINKS, content.YOUR_POSTS, content.THEIR_POSTS)
_CHART = (org.CHART, org.ROLES, geo.GEO, traits.YOUR_REPORTS, traits.THEIR_REPORTS)

METHODS = {
    method.name: method
    for method in (
        Method("auto", "blend", _EVERYTHING, GENERATORS),
        Method("sensor", "mart", _SENSOR, GENERATORS),
        Method("sensor-n", "mart", _NETWORK, NETWORK_GENERATORS),
        Method("sensor-c", "mart", _CHART, CHART_GENERATORS),
        Method("scan", "svm", _SENSOR, GENERATORS),
        Method("cn", "sum", (neighbours.COMMON_NEIGHBOURS,)),
        Method("jc", "sum", (neighbours.JACCARD,), is_bounded=True),
        Method("aa", "sum", (neighbours.ADAMIC_ADAR,)),
        Method("rsr", "sum", (walks.WALK,), is_bounded=True),
        Method("rsr-rerank1", "feedback", (walks.WALK, relational.PATH_FEATURES)),
        Method("rsr-rerank2", "feedback-on-strangers", (walks.WALK, relational.PATH_FEATURES)),
        *(Method(f"cn3-{signal.name}", "sum", (signal,), is_bounded=True) for signal in navigator.RECOMMENDERS),
        Method("cn3", "sum", navigator.RECOMMENDERS),
    )
}

SIGNALS = {signal.name: signal for method in METHODS.values() for signal in method.signals}
SIGNALS[navigator.OWN_INTEREST.name] = navigator.OWN_INTEREST


def signal_named(name: str) -> Signal:
    return custom.signal_for(name.removeprefix(custom.PREFIX)) if name.startswith(custom.PREFIX) else SIGNALS[name]


def method_named(name: str) -> Method:
    if name.lower() not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name.lower()]
