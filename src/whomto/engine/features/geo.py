"""SENSOR's geographical affinity (section 3.1.4): time zone, country and distance."""

import numpy as np

from whomto.engine.features.signal import Signal, Topic, has_values
from whomto.engine.features.wording import Text, Wording
from whomto.engine.graph.commonplace import is_rare
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import count_alike, profile, same, sharing
from whomto.engine.kernels.arrays import Array, Pairs

_EARTH_RADIUS_KM = 6371.0
_NEAR_KM = 50
_FEW = 0.05


@view
def positions(network: Network) -> Array:
    """Points on the unit sphere, as three rows."""
    latitude, longitude = np.radians(network.columns("people", "latitude", "longitude"))
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], dtype=np.float32)


def kilometres(network: Network, pairs: Pairs) -> Array:
    """Along a great circle."""
    chord = np.sqrt(sum((axis.take(pairs.person) - axis.take(pairs.candidate)) ** 2 for axis in positions(network)))
    return np.float32(2 * _EARTH_RADIUS_KM) * np.arcsin(np.minimum(chord / 2, 1))


def _features(network: Network, pairs: Pairs) -> list[Array]:
    codes = profile(network)
    return [same(codes.timezone, pairs), same(codes.country, pairs), kilometres(network, pairs)]


@view
def neighbours(network: Network) -> Array:
    """About how many people are based near each person: those in the same cell of a grid of some 100 km."""
    cells = np.nan_to_num(np.rint(positions(network) * _EARTH_RADIUS_KM / (2 * _NEAR_KM)), nan=127) + 128
    code = np.unique(np.array([1, 2**8, 2**16]) @ cells.astype(np.int64), return_inverse=True)[1]
    return count_alike(code, network.eligible)


def _tie(network: Network, pairs: Pairs) -> Wording:
    """A place is a tie only where few people are. A time zone never is."""
    _, same_country, distance = _features(network, pairs)
    nearby, compatriots = neighbours(network)[pairs.person], sharing(network).country[pairs.person]
    near, country = is_rare(network, nearby, _FEW), Text(network.people["country"], pairs.candidate)
    wording = Wording(pairs).when(near & (distance < 1), "you are based in the same place", among=4 * nearby)
    wording.when(near & (distance < _NEAR_KM), "they are based {} km from you", distance, among=4 * nearby)
    is_tie = (same_country == 1) & is_rare(network, compatriots, _FEW)
    return wording.when(is_tie, "you are both based in {}", country, among=8 * compatriots, relations=("in", "in"))


PLACE = Topic("Location", _tie, "place")

GEO = Signal(
    "geo",
    PLACE,
    ("same_timezone", "same_country", "kilometres"),
    _features,
    has_values("timezone", "country", "latitude"),
)
