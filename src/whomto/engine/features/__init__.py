"""Families of pair features, one to a file. `FAMILIES` is the one list of them."""

from whomto.engine.features import (
    activity,
    circles,
    contacts,
    content,
    flows,
    geo,
    groups,
    hybrid,
    jobs,
    latent,
    meaning,
    navigator,
    newcomers,
    org,
    recency,
    social,
    strength,
    traits,
)
from whomto.engine.features.signal import Signal

SENSOR_FAMILIES: dict[str, tuple[Signal, ...]] = {
    "social": (social.RECIPROCAL, social.PATHS, groups.GROUPS),
    "org": (org.CHART, org.ROLES),
    "hybrid": (hybrid.GROUPMATES,),
    "geo": (geo.GEO,),
    "traits": (
        traits.YOUR_LINKS,
        traits.THEIR_LINKS,
        traits.YOUR_CHART_HABITS,
        traits.THEIR_CHART_HABITS,
        traits.YOUR_REPORTS,
        traits.THEIR_REPORTS,
    ),
    "content": (content.YOUR_POSTS, content.THEIR_POSTS),
}
"""The six families of SENSOR's table 1."""

FAMILIES: dict[str, tuple[Signal, ...]] = {
    **SENSOR_FAMILIES,
    "line": (org.LINE, jobs.RELATED_JOBS, newcomers.OWN_PART),
    "activity": (activity.THEIR_LINKING, activity.THEIR_CONTACTS, activity.YOUR_LINKING, activity.YOUR_FOLLOW_BACK),
    "recency": (recency.RECIPROCAL, recency.PATHS, recency.COAUTHOR_PATHS),
    "contacts": (contacts.DIRECT, contacts.PATHS, contacts.OCCASIONS),
    "circles": (circles.DEPARTMENTS, circles.GROUPS),
    "strength": (strength.PATHS,),
    "latent": (latent.LATENT,),
    "text": (navigator.ACADEMIC, meaning.SUBJECT, meaning.COMPLEMENT),
    "walks": (flows.ENCOUNTERS, flows.NEAR_ENCOUNTERS, flows.FACTS),
}
"""What `auto` draws on."""
