"""The demo company's groups, and the conversations in them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from whomto.demo.draws import Array, any_words, numbered, one_of_run, skewed, weighted
from whomto.demo.names import CITIES
from whomto.demo.staff import DAY, DEPARTMENTS, END, Staff

_INTERESTS = (
    "Machine Learning Guild,Parents' Network,Runners,Book Club,Photography,Women in Tech,Board Games,Cycling,"
    "Pride Network,Home Cooking,Climate Action,Public Speaking,Accessibility Guild,Open Source,Dog Owners,"
    "Mentoring Circle,Hiking,Chess,Language Exchange,Gardening,Volunteers,Film Club,Choir,Climbing,Football"
)
_ADJECTIVES = "Amber Blue Bright Cedar Coral Golden Granite Indigo Jade Maple North Polar Quiet Silver Swift Wild"
_NOUNS = "Anchor Atlas Beacon Bridge Comet Compass Delta Falcon Harbour Heron Lantern Meadow Orbit Otter Summit"


@dataclass(frozen=True)
class Memberships:
    """One entry for each member of each group, sorted by group."""

    group: Array
    person: Array
    joined: Array
    names: pl.Series
    """By group."""


def later(rng: Generator, earliest: Array) -> Array:
    """A time between `earliest` and the end, more often soon."""
    return np.asarray(earliest + (END - earliest) * rng.random(len(earliest)) ** 1.8, np.int32)


def form_groups(rng: Generator, staff: Staff) -> Memberships:
    """Groups by department, office, interest, interest within an office, and project."""
    size = len(staff.manager)
    interests, cities = _INTERESTS.split(","), CITIES["city"].to_list()
    projects = 1 + size // 10
    project_names = any_words(rng, _ADJECTIVES.split(), projects) + " " + any_words(rng, _NOUNS.split(), projects)
    settled = np.flatnonzero(staff.activity)
    in_team, in_office = (settled[rng.random(len(settled)) < share] for share in (0.6, 0.4))
    fans, locals_ = (weighted(rng, staff.activity, int(size * share)) for share in (0.8, 0.4))
    project = weighted(rng, rng.lognormal(0, 0.8, projects), 2 * size)
    seats = project * size / projects + rng.laplace(0, 60, len(project))
    kinds = [
        ([f"{name} Team" for name in DEPARTMENTS], in_team, staff.department[in_team]),
        ([f"{city} Office" for city in cities], in_office, staff.city[in_office]),
        (interests, fans, skewed(rng, min(len(interests), 1 + size // 10), len(fans))),
        (
            [f"{interest} ({city})" for interest in interests for city in cities],
            locals_,
            skewed(rng, min(len(interests), 1 + size // 250), len(locals_)) * len(cities) + staff.city[locals_],
        ),
        (
            numbered("Project " + project_names, " ").to_list(),
            np.argsort(staff.seat)[seats.astype(int) % size],
            project,
        ),
    ]
    names: list[str] = []
    keys = []
    for kind_names, people, groups in kinds:
        keys.append((groups.astype(np.int64) + len(names)) * size + people)
        names += kind_names
    group, person = np.divmod(np.unique(np.concatenate(keys)), size)
    kept = staff.activity[person] > 0
    return Memberships(group[kept], person[kept], later(rng, staff.joined[person[kept]]), pl.Series(names))


def converse(rng: Generator, staff: Staff, members: Memberships) -> tuple[Array, Array, Array, Array]:
    """Posts as author, conversation, time and likes. Members reply within days to a post in their group."""
    opener = weighted(rng, staff.activity[members.person] ** 1.5, len(staff.manager) * 3 // 2)
    opened = rng.integers(members.joined[opener], END + 1)
    thread = np.repeat(np.arange(len(opener)), rng.geometric(0.35, len(opener)) - 1)
    replier = one_of_run(rng, members.group, members.group[opener[thread]])
    member, conversation = np.concatenate([opener, replier]), np.concatenate([np.arange(len(opener)), thread])
    time = np.concatenate([opened, opened[thread] + rng.integers(1, 2 * DAY, len(thread))])
    kept = np.flatnonzero((time >= members.joined[member]) & (time <= END))
    kept = kept[np.argsort(time[kept], kind="stable")]
    author = members.person[member[kept]]
    likes = rng.poisson(np.sqrt(staff.fame[author]) * rng.exponential(1, len(kept)))
    return author, conversation[kept], time[kept], likes
