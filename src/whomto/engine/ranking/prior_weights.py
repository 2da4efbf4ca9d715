"""Fixed weights on squashed features (see `Linear`), for when the data cannot settle them."""

import numpy as np

from whomto.engine.kernels.arrays import Array
from whomto.engine.ranking.methods import SIGNALS

PRIOR_WEIGHTS = {
    "reciprocal": 2.0,
    "contact": 1.0,
    "walk_mp1": 0.4,
    "idf_mp4": 0.2,
    "walk_either": 0.4,
    "three_steps": 0.4,
    "contact_walk_lately": 0.4,
    "their_followers": 0.3,
    "their_links_in_recently": 0.4,
    "org_distance": -1.5,
    "org_nearness": 1.2,
    "is_manager": 1.0,
    "same_department": 1.0,
    "same_title": 0.3,
    "job_likeness": 0.5,
    "groupmates_followed": 0.5,
    "their_reports": 0.1,
    "group_imf": 0.8,
    "same_country": 0.2,
    "same_timezone": 0.1,
    "kilometres": -0.1,
    "fact_walk": 0.5,
    "fact_walk_back": 0.5,
    "shared_facts": 1.0,
    "academic": 0.8,
    "subject": 1.5,
    "complement": 4.0,
}
"""The model where there are no links to learn from. A model that has few examples stays close to these."""

LONG_TERM_WEIGHTS = {"adamic_adar": 0.2, "long_term_fit": 0.3, "their_followers": 0.3}
"""Added to what `auto` learns for the goal `connect`, as strongly as is harmless on its examples.

Training sees only the near future of each time split, so it overrates whatever has just happened. Lists are used for
longer than that, and the structure of the whole history holds up better.
"""

NEWCOMER_WEIGHTS = {"far_from_newcomer": -2.5}
"""Added for both goals. Without it, somebody who has few links would be sent to whoever is popular."""

CONNECT_WEIGHTS = {"their_contacts_in_lately": 0.15, "same_messages_lately": 0.2}
"""Added for the goal `connect`. They favour people who are still around, and those on the reader's recent threads."""

DISCOVER_WEIGHTS = CONNECT_WEIGHTS | {
    "five_steps": 0.4,
    "five_steps_back": 0.4,
    "adamic_adar": 0.3,
    "recent_fit": 0.25,
    "their_links_in_recently": 0.2,
    "their_links_out_recently": 0.3,
}
"""Added for the goal `discover`. They favour the reader's wider field, and those in it who make and take new links."""


def weights_for(features: list[str], table: dict[str, float]) -> Array:
    """Return the table's weight for each of `features`, or 0. A name that no signal has is an error."""
    known = {name for signal in SIGNALS.values() for name in signal.features}
    if unknown := sorted(table.keys() - known):
        raise ValueError(f"There is a prior weight for '{unknown[0]}', but no signal has a feature of that name.")
    return np.array([table.get(name, 0.0) for name in features], np.float32)
