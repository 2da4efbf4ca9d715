"""SENSOR's organisational affinity (section 3.1.2): distance in the chart, department and title."""

import numpy as np

from whomto.engine.features.signal import Signal, Topic, has_values
from whomto.engine.features.wording import Text, Wording, named
from whomto.engine.graph.commonplace import LARGE_CIRCLE, is_rare
from whomto.engine.graph.network import Network
from whomto.engine.graph.org import STEP_UP, org, org_distance, org_route, org_steps, profile, same, sharing, unit_sizes
from whomto.engine.kernels.arrays import Array, Pairs

_NEAR = 4
"""Up to so many steps in the org chart are a tie even where nobody on the way may be named."""


def _common_manager(network: Network, people: Array, steps_up: Array) -> Array:
    head, steps_up = people.copy(), np.nan_to_num(steps_up)
    for step in range(int(steps_up.max(initial=0))):
        head = np.where(steps_up > step, org(network).manager[head], head)
    return head


def _chart_tie(network: Network, pairs: Pairs) -> Wording:
    up, down = org_steps(network, pairs)
    chart, head = org(network), _common_manager(network, pairs.person, up)
    unit, team, their_manager = unit_sizes(network)[head], chart.reports[head], chart.manager[pairs.candidate]
    boss, lead = named(network, head), named(network, their_manager)
    teammates = (up == 1) & (down == 1) & is_rare(network, team)
    close = (up + down > 0) & is_rare(network, unit, LARGE_CIRCLE)
    boss_known, lead_known = close & network.active[head], close & network.active[their_manager]

    wording = Wording(pairs).when((up == 1) & (down == 0), "they are your manager", among=1)
    wording.when((up == 0) & (down == 1), "they report to you", among=1)
    wording.when(teammates & network.active[head], "you both report to {}", boss, among=team)
    wording.when(teammates, "you have the same manager", among=team)
    my_manager, is_two_up = chart.manager[pairs.person], (up == 2) & (down == 0)
    template = "your manager, {}, reports to them"
    wording.when(is_two_up & network.active[my_manager], template, named(network, my_manager), among=team)
    wording.when(is_two_up, "they are your manager's manager", among=team)
    wording.when(close & (down == 0), "they lead your part of the organisation", among=unit)
    wording.when(lead_known & (up == 0), "they report to {}, who works under you", lead, among=unit)
    wording.when(lead_known & (up == 1) & (down == 2), "they report to your teammate {}", lead, among=unit)
    template = "they report to {}, who leads your part of the organisation"
    wording.when(boss_known & (down == 1), template, boss, among=unit)
    wording.when(boss_known, "you are both in the part of the organisation that {} leads", boss, among=unit)
    steps = up + down
    return wording.when(close & (steps <= _NEAR), "they are {} steps from you in the org chart", steps, among=unit)


def names_on(network: Network, route: Array) -> list[str]:
    return np.where(network.active[route], network.names(route), "somebody").tolist()


def _chart_details(network: Network, person: int, candidate: int) -> list[str]:
    route, _ = org_route(network, person, candidate)
    if not route.size:
        return []
    way = " > ".join(["you", *names_on(network, route[1:])])
    return [*filter(None, _chart_tie(network, Pairs.of(person, candidate)).clauses), f"the route is: {way}"]


def _line_features(network: Network, pairs: Pairs) -> list[Array]:
    up, down = org_steps(network, pairs)
    nearness = np.exp2(-(np.float32(STEP_UP) * up + down))
    return [up, down, (up == 1) & (down == 0), np.where(np.isnan(up), np.float32(0), nearness)]


def _role_features(network: Network, pairs: Pairs) -> list[Array]:
    return [same(profile(network).department, pairs), same(profile(network).title, pairs)]


def _role_tie(network: Network, pairs: Pairs) -> Wording:
    same_department, same_title = (feature == 1 for feature in _role_features(network, pairs))
    department, title = (Text(network.people[column], pairs.candidate) for column in ("department", "title"))
    colleagues, peers = sharing(network).department[pairs.person], sharing(network).title[pairs.person]
    # Without a team, a department is one's own part of the organisation even if it is a large part.
    has_team = org(network).manager[pairs.person] >= 0
    same_department &= np.where(has_team, is_rare(network, colleagues, LARGE_CIRCLE), is_rare(network, colleagues, 0.7))
    same_title &= is_rare(network, peers)
    wording, fewer = Wording(pairs), np.minimum(colleagues, peers)
    wording.when(same_department & same_title, "you both work as {} in {}", title, department, among=fewer)
    wording.when(same_title, "you both work as {}", title, among=peers, relations=("title", "title"))
    return wording.when(same_department, "you both work in {}", department, among=colleagues, relations=("in", "in"))


ORG_CHART = Topic("Org chart", _chart_tie, "organisation", _chart_details)
ROLE = Topic("Department and title", _role_tie, "organisation")

CHART = Signal(
    "chart",
    ORG_CHART,
    ("org_distance",),
    lambda network, pairs: [org_distance(network, pairs)],
    has_values("manager"),
)
ROLES = Signal("roles", ROLE, ("same_department", "same_title"), _role_features, has_values("department", "title"))
LINE = Signal(
    "line", ORG_CHART, ("steps_up", "steps_down", "is_manager", "org_nearness"), _line_features, has_values("manager")
)
"""Beyond the paper: the two directions apart, and a nearness that is 0 between trees."""
