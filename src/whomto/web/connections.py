"""An explanation, as the profile page shows it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from whomto.engine.explain.role import beside_role
from whomto.engine.graph.people import Person
from whomto.web.drawing import Drawing, Look, Route, Step, Stop, draw_chart, draw_routes
from whomto.web.wording import years

if TYPE_CHECKING:
    from whomto.engine.explain.ties import Tie
    from whomto.engine.explain.walk import Path, Walk
    from whomto.engine.explain.why import Explanation

_WIDTHS = {"slim": 310, "wide": 620}  # member.css shows the one that fits.
_MOST_DRAWN = 6
_VERBS = {"publication": "wrote", "bookmark": "bookmarked", "other": ""}
_TO_PEOPLE = ("advisor",)
_TO_THINGS = ("member", "in", "title", "wrote", "topic", "close to", "fits", "related job")
_DIRECTED = {"follows": Step("follows", 1), "followed by": Step("follows", -1)}


@dataclass(frozen=True)
class WordedPath:
    sentence: str
    years: str
    """Unless the sentence has them."""
    passages: list[tuple[str | None, str | None, str]]
    """Each with its source, and whose it is."""
    percent: str
    strength: float
    """Its weight over the heaviest's."""


@dataclass(frozen=True)
class Connections:
    reason: str | None
    paths: list[WordedPath]
    paths_drawn: dict[str, Drawing]
    rest: str | None
    ties: list[str]
    ties_drawn: dict[str, Drawing]
    org: str | None
    org_drawn: dict[str, Drawing]
    more: dict[str, list[str]]
    """The other evidence, by topic."""
    sections: list[str]
    """Which of "paths", "ties" and "org" there are, and first the one that has what the reason names."""


def connections(why: "Explanation", other: Person) -> Connections:
    from whomto.engine.features.wording import first_named

    paths = why.walk.paths if why.walk else []
    heaviest = max((path.weight for path in paths), default=1.0)
    org = next((tie for tie in why.ties if tie.kind == "org"), None)
    # The paths already lead through co-authors.
    ties = [tie for tie in why.ties if tie is not org and not (paths and tie.relations == ["wrote with"] * 2)]
    # Groups and people take turns, so that both kinds are drawn where few fit.
    in_turns = sorted(ties, key=lambda tie: [other for other in ties if other.kind == tie.kind].index(tie))
    stops = {"paths": paths[0].nodes if paths else [], "ties": ties[0].nodes if ties else [], "org": org and org.nodes}
    sections = {section: nodes[1:-1] for section, nodes in stops.items() if nodes}
    is_own = bool(ties) and ties[0].kind == "other"  # Such a tie is there only because the reason names it.
    named = first_named(why.reason or "", sections.values())
    first = "ties" if is_own else None if named is None else [*sections][named]
    return Connections(
        reason=why.reason and beside_role(why.reason, other.title, other.department),
        sections=sorted(sections, key=lambda section: section != first),
        paths=[_worded(path, why.walk, heaviest) for path in paths if why.walk],
        paths_drawn=_drawn([_path_route(path, heaviest) for path in paths]),
        rest=_percent(why.walk.rest / why.walk.score) if why.walk and paths and why.walk.rest > 1e-9 else None,
        ties=[tie.sentence for tie in ties],
        ties_drawn=_drawn([_tie_route(tie) for tie in in_turns]),
        org=_org_sentence(org) if org else None,
        org_drawn={
            size: draw_chart(_tie_route(org).stops, org.relations.count("reports to"), width)
            for size, width in _WIDTHS.items()
            if org
        },
        more=_more(why, [*(path.sentence for path in paths), *(tie.sentence for tie in ties)], has_org=bool(org)),
    )


def _more(why: "Explanation", shown: list[str], *, has_org: bool) -> dict[str, list[str]]:
    """Return the evidence by topic, without the sentences that stand elsewhere on the page."""
    found, said = {}, {clause.lower() for sentence in (*shown, why.reason or "") for clause in sentence.split("; ")}
    for share in why.shares:
        new = [sentence for sentence in share.evidence if sentence.lower() not in said]
        said.update(sentence.lower() for sentence in new)
        if new and not (has_org and share.topic == "Org chart"):
            found[share.topic] = new
    return found


def _drawn(routes: list[Route]) -> dict[str, Drawing]:
    return {size: draw_routes(routes[:_MOST_DRAWN], width) for size, width in _WIDTHS.items() if routes}


def _worded(path: "Path", walk: "Walk", heaviest: float) -> WordedPath:
    known = [year for year in path.years if year]
    unsaid = known and not all(str(year) in path.sentence for year in known)
    return WordedPath(
        path.sentence,
        years(min(known), max(known)) if unsaid else "",
        list(dict.fromkeys((fact.text, fact.source, _owner(path, fact.step)) for fact in path.evidence)),
        _percent(path.weight / walk.score),
        path.weight / heaviest,
    )


def _owner(path: "Path", step: int) -> str:
    node = step + path.relations[step].endswith(".inv")
    return path.nodes[node] if node else "You"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"


def _path_route(path: "Path", heaviest: float) -> Route:
    steps, looks = [], list[Look]()
    for relation, year in zip(path.relations, path.years, strict=True):
        word = relation.removesuffix(".inv")
        steps.append(Step(f"{_VERBS.get(word, word)} {year or ''}".strip(), 1 if word == relation else -1))
        # Only people state facts, and only papers have venues.
        looks.append("somebody" if word in _TO_PEOPLE or (word != relation and word != "venue") else "thing")
    return Route(_stops(path.nodes, looks[:-1]), steps, path.weight / heaviest)


def _tie_route(tie: "Tie") -> Route:
    looks: list[Look] = ["thing" if tie.relations[0] in _TO_THINGS else "somebody"] * (len(tie.nodes) - 2)
    return Route(_stops(tie.nodes, looks), [_DIRECTED.get(word, Step(word, 0)) for word in tie.relations], 0.2)


def _stops(names: list[str], looks: list[Look]) -> list[Stop]:
    return [Stop("You", "end"), *map(Stop, names[1:-1], looks), Stop(names[-1], "end")]


def _org_sentence(org: "Tie") -> str:
    first, *later = zip(org.relations, org.nodes[1:], strict=True)
    start = f"You {'report to' if first[0] == 'reports to' else 'manage'} {first[1]}"
    return start + "".join(f", who {relation} {name}" for relation, name in later)
