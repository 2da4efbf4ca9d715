"""Where the boxes, lines and labels go in a picture of the paths between two people. templates/drawing.html draws it.

The reader is at the top and the other person at the bottom, since a phone has height to spare but no width.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import Literal, NamedTuple

Look = Literal["end", "somebody", "thing"]

_LETTER, _LINE = 6.7, 15  # A letter's mean width and a line's height, at the 12px of .drawing.
_PADDING, _GUTTER, _GAP = 8, 8, 62
_NARROWEST, _NARROWEST_CUT, _WIDEST, _LANE = 94, 128, 210, 10
_MOST_LINES = 3


class Stop(NamedTuple):
    name: str
    look: Look


class Step(NamedTuple):
    label: str
    direction: Literal[-1, 0, 1]
    """1 if the label reads from the earlier stop to the later, -1 if the other way, 0 if both."""


class Route(NamedTuple):
    stops: Sequence[Stop]
    steps: Sequence[Step]
    weight: float = 0
    """From 0 to 1."""


@dataclass(eq=False)
class Box:
    """`x` and `y` are its middle. Without a stop, it is the room for a line that passes a row."""

    stop: Stop | None
    x: float = 0
    y: float = 0
    width: float = _LANE
    height: float = 0
    lines: list[str] = field(default_factory=list)


class Line(NamedTuple):
    path: str
    width: float
    direction: int


class Label(NamedTuple):
    text: str
    x: float
    y: float
    width: float


class Drawing(NamedTuple):
    width: int
    height: float
    boxes: list[Box]
    lines: list[Line]
    labels: list[Label]


def draw_routes(routes: Iterable[Route], width: int) -> Drawing:
    """As many of the routes as fit, the first ones first. They share a box where they pass the same stop."""
    kept: list[Route] = []
    for route in routes:
        if all(_is_legible(row, _room(row, width)) for row in _arrange([*kept, route])[0]):
            kept.append(route)
    rows, chains = _arrange(kept)
    _untangle(rows, chains)
    top = 1.0
    for row in rows:
        for box in row:
            _fill(box, min(_room(row, width), _WIDEST))
        spare, left = (width - sum(box.width for box in row)) / len(row), 0.0
        height = max(box.height for box in row)
        for box in row:
            box.x, box.y, box.height = left + (box.width + spare) / 2, top + height / 2, height
            left += box.width + spare
        top += height + _GAP
    _straighten(rows, chains, width)
    joins: dict[tuple[Box, ...], tuple[Step, float]] = {}
    for route, chain in zip(kept, chains, strict=True):
        at = [place for place, box in enumerate(chain) if box.stop]
        for step, (first, last) in zip(route.steps, pairwise(at), strict=True):
            joins.setdefault(tuple(chain[first : last + 1]), (step, route.weight))
    return _finish(width, top - _GAP + 1, [box for row in rows for box in row if box.stop], joins)


def draw_chart(stops: Sequence[Stop], summit: int, width: int) -> Drawing:
    """A route through an org chart: up the left side to the stop at `summit`, and down the right."""
    boxes = [Box(stop) for stop in stops]
    for box in boxes:
        _fill(box, min(width / 2 - _GUTTER, _WIDEST))
    height, two_sided = max(box.height for box in boxes), 0 < summit < len(boxes) - 1
    for place, box in enumerate(boxes):
        side = (place > summit) - (place < summit) if two_sided else 0
        box.x, box.height = width / 2 + side * min(width / 4, _WIDEST / 2 + _GUTTER), height
        box.y = 1 + height / 2 + abs(place - summit) * (height + _GAP / 2)
    joins: dict[tuple[Box, ...], tuple[Step, float]] = {
        (upper, lower): (Step("", 0), 0.2) for upper, lower in (*pairwise(boxes[summit::-1]), *pairwise(boxes[summit:]))
    }
    return _finish(width, max(box.y for box in boxes) + height / 2 + 1, boxes, joins)


def _arrange(routes: Sequence[Route]) -> tuple[list[list[Box]], list[list[Box]]]:
    """The boxes of each row, and of each route: one in every row, however few stops the route has."""
    depth = max(len(route.steps) for route in routes)
    rows: list[dict[object, Box]] = [{} for _ in range(depth + 1)]
    chains = []
    for route in routes:
        stops = {round(at * depth / len(route.steps)): stop for at, stop in enumerate(route.stops)}
        chain = []
        for at, row in enumerate(rows):
            between = stops[max(a for a in stops if a <= at)], stops[min(a for a in stops if a >= at)]
            chain.append(row.setdefault(stops.get(at, between), Box(stops.get(at))))
        chains.append(chain)
    return [list(row.values()) for row in rows], chains


def _room(row: list[Box], width: int) -> float:
    """The width that each stop in the row may have."""
    lanes = sum(box.stop is None for box in row)
    return (width - lanes * (_LANE + _GUTTER)) / max(len(row) - lanes, 1) - _GUTTER


def _is_legible(row: list[Box], room: float) -> bool:
    """A name that is cut short needs more room to be recognised."""
    is_cut = any(_wrap(box.stop.name, room - 2 * _PADDING)[-1].endswith("…") for box in row if box.stop)
    return room >= (_NARROWEST_CUT if is_cut else _NARROWEST)


def _untangle(rows: list[list[Box]], chains: list[list[Box]]) -> None:
    """Sort each row by where its lines come from: down, up, and down again."""
    down = [(at, at - 1) for at in range(2, len(rows) - 1)]
    for at, other in (*down, *((b, a) for a, b in reversed(down)), *down):
        pull = {box: fmean(rows[other].index(c[other]) for c in chains if c[at] is box) for box in rows[at]}
        rows[at].sort(key=pull.__getitem__)


def _straighten(rows: list[list[Box]], chains: list[list[Box]], width: int) -> None:
    """Slide each box towards its neighbours above and below, as far as those beside it allow."""
    inner = range(1, len(rows) - 1)
    for at in sorted(inner, key=lambda at: -sum(box.width for box in rows[at]))[1:] * 2:
        row = rows[at]
        for place, box in [*enumerate(row), *reversed([*enumerate(row)])]:
            pulls = [c[near].x for c in chains if c[at] is box for near in (at - 1, at + 1) if near in inner]
            left = row[place - 1].x + row[place - 1].width / 2 + _GUTTER if place else 0
            right = row[place + 1].x - row[place + 1].width / 2 - _GUTTER if place + 1 < len(row) else width
            box.x = min(max(fmean(pulls), left + box.width / 2), right - box.width / 2)


def _fill(box: Box, room: float) -> None:
    if box.stop:
        box.lines = _wrap(box.stop.name, room - 2 * _PADDING)
        box.width = min(room, max(map(_width, box.lines)) + 4 * _PADDING)
        box.height = len(box.lines) * _LINE + 2 * _PADDING + 4


def _width(text: str) -> float:
    """An estimate, since the reader's font is not known."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return _LETTER * (len(text) + 0.85 * wide + 0.3 * sum(map(str.isupper, text)) - 0.4 * sum(map(text.count, " il")))


def _wrap(text: str, room: float, most: int = _MOST_LINES) -> list[str]:
    lines, rest = list[str](), " ".join(text.split())
    while rest and len(lines) < most:
        fits = next((n for n in range(1, len(rest)) if _width(rest[: n + 1]) > room), len(rest))
        if fits < len(rest) and len(lines) == most - 1:
            return [*lines, rest[: fits - 1].rstrip() + "…"]
        if fits < len(rest):
            fits = max(rest.rfind(" ", 0, fits + 1), rest.rfind("-", 0, fits)) + 1 or fits
        lines.append(rest[:fits].rstrip())
        rest = rest[fits:].lstrip()
    return lines or [""]


def _port(box: Box, other: Box) -> float:
    """Where a line meets the box. Lines to different places meet it apart, so that each arrow shows."""
    reach = max(box.width / 2 - 2 * _PADDING, 0)
    return box.x + min(max((other.x - box.x) / 8, -reach), reach)


def _finish(width: int, height: float, boxes: list[Box], joins: dict[tuple[Box, ...], tuple[Step, float]]) -> Drawing:
    """Join the boxes, from the top down. A label goes where it covers no other; the sentences say it all anyway."""
    lines: list[Line] = []
    labels: list[Label] = []
    leaving, arriving = Counter(chain[0] for chain in joins), Counter(chain[-1] for chain in joins)
    for chain, (step, weight) in joins.items():
        clearest = 0.5 + 0.22 * ((leaving[chain[0]] > 1) - (arriving[chain[-1]] > 1))  # Away from a fan's hub.
        path = f"M{_port(chain[0], chain[1]):.1f} {chain[0].y + chain[0].height / 2:.1f}"
        spots: list[tuple[float, float]] = []
        for upper, lower in pairwise(chain):
            start, end = upper.y + upper.height / 2, lower.y - lower.height / 2
            source, target, middle = _port(upper, lower), _port(lower, upper), (start + end) / 2
            path += f"C{source:.1f} {middle:.1f} {target:.1f} {middle:.1f} {target:.1f} {end:.1f}"
            if not lower.stop:
                path += f"v{lower.height:.1f}"
            if clearest > 0.5:
                spots.clear()  # The last stretch is the farthest from the hub.
            for t in (clearest, 0.5, 0.75, 0.25):
                across, down = t * t * (3 - 2 * t), t * (1.5 - 1.5 * t + t * t)
                spots.append((source + (target - source) * across, start + (end - start) * down))
        lines.append(Line(path, round(1.25 + 2.25 * weight, 2), step.direction))
        text = _wrap(step.label, width / 2, most=1)[0]
        size = 0.9 * _width(text) + 8
        for x, y in spots if text else ():
            x = min(max(x, size / 2), width - size / 2)
            if all(abs(x - o.x) > (size + o.width) / 2 or abs(y - o.y) > _LINE for o in labels):
                labels.append(Label(text, x, y, size))
                break
    return Drawing(width, height, boxes, lines, labels)
