"""Who follows whom in the demo company, and since when."""

import numpy as np
from numpy.random import Generator

from whomto.demo.draws import Array, one_of_run, weighted
from whomto.demo.groups import Memberships, later
from whomto.demo.staff import DAY, END, Staff

Follows = tuple[Array, Array, Array]  # source, target, time

# How often people follow their manager, a report and a peer, from section 2 of the SENSOR paper.
_UP, _DOWN, _ACROSS = 0.234, 0.112, 0.095
_FOLLOW_BACK = 0.22  # makes about a third of all follows mutual
_TIME_BITS, _PERSON_BITS = 22, 20


def grow_follows(rng: Generator, staff: Staff, members: Memberships) -> Follows:
    size = len(staff.manager)
    batch = min(size, 1 + size**2 // 80)  # a small team must leave somebody to recommend
    follows = _merge(
        _nearby(rng, staff, 5 * batch),
        _groupmates(rng, staff, members, 4 * batch),
        _famous(rng, staff, 3 * batch),
    )
    for _ in range(3):
        follows = _merge(follows, _second_hand(rng, follows, 3 * batch))
    follows = _merge(follows, _returned(rng, follows, _FOLLOW_BACK))
    source, target, _ = follows
    boss = staff.manager.astype(np.int32)
    in_team = (boss[source] == target) | (boss[target] == source) | (boss[source] == boss[target])
    # Follows within a team are drawn apart, at the paper's rates, unless the team is all there is.
    follows = _merge(_only(follows, ~in_team | (staff.level.max() == 1)), *_within_teams(rng, staff))
    settled = staff.activity > 0
    return _only(follows, settled[follows[0]] & settled[follows[1]])


def _dated(rng: Generator, staff: Staff, source: Array, target: Array) -> Follows:
    return source, target, later(rng, np.maximum(staff.joined[source], staff.joined[target]))


def _nearby(rng: Generator, staff: Staff, count: int) -> Follows:
    """The better known of two colleagues from nearby teams, above all in one's own office."""
    source = weighted(rng, staff.activity, count)
    seats = staff.seat[source] + rng.laplace(0, 30, (2, count)).astype(np.int32)
    options = np.argsort(staff.seat)[seats % len(staff.seat)]
    appeal = staff.fame[options] * np.where(staff.city[options] == staff.city[source], 3, 1)
    return _dated(rng, staff, source, np.where(appeal[0] > appeal[1], *options))


def _groupmates(rng: Generator, staff: Staff, members: Memberships, count: int) -> Follows:
    crowd = np.bincount(members.group)[members.group]
    member = weighted(rng, staff.activity[members.person] / np.log(1 + crowd), count)
    other = one_of_run(rng, members.group, members.group[member])
    time = later(rng, np.maximum(members.joined[member], members.joined[other]))
    return members.person[member], members.person[other], time


def _famous(rng: Generator, staff: Staff, count: int) -> Follows:
    return _dated(rng, staff, weighted(rng, staff.activity, count), weighted(rng, staff.fame**1.3, count))


def _second_hand(rng: Generator, follows: Follows, count: int) -> Follows:
    """Follow somebody whom a followee follows, after both of those follows."""
    source, target, time = follows
    first = np.sort(rng.integers(len(source), size=count if len(source) else 0))
    second = one_of_run(rng, source, target[first])
    closed = source[first], target[second], _soon(rng, np.maximum(time[first], time[second]), 90)
    return _only(closed, second >= 0)


def _returned(rng: Generator, follows: Follows, share: float) -> Follows:
    source, target, time = _only(follows, rng.random(len(follows[0])) < share)
    return target, source, _soon(rng, time, 15)


def _within_teams(rng: Generator, staff: Staff) -> list[Follows]:
    report, boss = np.arange(1, len(staff.manager)), staff.manager[1:]
    up = _only(_dated(rng, staff, report, boss), rng.random(len(boss)) < _UP)
    unprompted = _DOWN - _UP * _FOLLOW_BACK
    down = _only(_dated(rng, staff, boss, report), rng.random(len(boss)) < unprompted * 1.1)
    # Drawing with repeats, and newcomers' absence, lose about a tenth.
    peer = np.repeat(report, rng.poisson(np.bincount(boss)[boss] * _ACROSS * 1.1 / (1 + _FOLLOW_BACK)))
    across = _dated(rng, staff, peer, 1 + one_of_run(rng, boss, staff.manager[peer]))
    return [up, down, across, _returned(rng, up, _FOLLOW_BACK), _returned(rng, across, _FOLLOW_BACK)]


def _soon(rng: Generator, time: Array, days: int) -> Array:
    return np.asarray(time + 1 + rng.exponential(days * DAY, len(time)), np.int32)


def _only(follows: Follows, kept: Array) -> Follows:
    return follows[0][kept], follows[1][kept], follows[2][kept]


def _merge(*parts: Follows) -> Follows:
    """Each pair's first follow, sorted by source. Packed into one integer, they need only one sort."""
    packed = []
    for part in parts:
        source, target, time = _only(part, (part[0] != part[1]) & (part[2] <= END))
        packed.append((source.astype(np.int64) << _PERSON_BITS | target) << _TIME_BITS | time)
    keys = np.concatenate(packed)
    keys.sort()
    keys = keys[np.diff(keys >> _TIME_BITS, prepend=-1) > 0]
    return (
        (keys >> _TIME_BITS + _PERSON_BITS).astype(np.int32),
        (keys >> _TIME_BITS & 2**_PERSON_BITS - 1).astype(np.int32),
        (keys & 2**_TIME_BITS - 1).astype(np.int32),
    )
