"""Where a chart's marks go. Places run from 0 to 1 along the axis of values."""

import math
from typing import NamedTuple

from whomto.evaluate.results import Chart, Table, as_estimate


class Mark(NamedTuple):
    row: int
    place: float
    low: float
    high: float
    text: str


class Plot(NamedTuple):
    labels: list[str]
    series: dict[str, list[Mark]]
    ticks: list[tuple[float, str]]
    zero: float


def plot(table: Table, chart: Chart) -> Plot | None:
    """Rows and columns without any figure are left out; None if nothing remains."""
    columns = {i: column for i, column in enumerate(table.columns) if column.key in chart.keys}
    rows = [row for row in table.rows if not all(math.isnan(as_estimate(row[i]).value) for i in columns)]
    if not rows:
        return None
    kind = next(iter(columns.values())).kind
    spans = {}
    for number, row in enumerate(rows):
        for i in columns:
            value, margin = as_estimate(row[i])
            if not math.isnan(value):
                margin = 0 if math.isnan(margin) or chart.kind == "lines" else margin
                low, high = value - margin, value + margin
                spans[i, number] = (
                    value,
                    low if kind == "change" else max(low, 0),
                    min(high, 1) if kind == "share" else high,
                )
    ticks = _ticks(min(0, *(low for _, low, _ in spans.values())), max(0, *(high for _, _, high in spans.values())))

    def place(value: float) -> float:
        return (value - ticks[0]) / (ticks[-1] - ticks[0])

    series: dict[str, list[Mark]] = {}
    for (i, number), (value, low, high) in sorted(spans.items()):
        mark = Mark(number, place(value), place(low), place(high), columns[i].show(value)[0])
        series.setdefault(columns[i].label, []).append(mark)
    labelled = [(place(tick), f"{100 * tick:g}%" if kind == "share" else f"{tick:g}") for tick in ticks]
    return Plot([str(row[0]) for row in rows], series, labelled, place(0))


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that span the range."""
    high = high if high > low else low + 1
    power = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= high - low)
    return [step * i for i in range(math.floor(low / step), math.ceil(high / step) + 1)]
