"""The whole job at a hundredth of the size, at the size, and at ten times it."""

from collections.abc import Iterator

from benchmarks.measure import Bench, duration, ratio, table
from benchmarks.peers import peer
from benchmarks.product import company_job
from whomto.demo.draws import MAX_PEOPLE


def run(bench: Bench) -> None:
    steps = ["`import`", "`build`", "`recommend --all`", "whole job", "peak memory"]
    growth = ["time over the row above", "memory over the row above"]
    table("Growth with size", ["people", *steps, *growth, "ALS", "its memory", "ALS over whomto"], _rows(bench))


def _rows(bench: Bench) -> Iterator[list[str]]:
    before = None
    for people in sorted({max(bench.people // 100, 100), bench.people, min(bench.people * 10, MAX_PEOPLE)}):
        job = company_job(bench, people)
        growth = [ratio(job.total.seconds, before.seconds), ratio(job.total.peak, before.peak)] if before else ["", ""]
        beside = ["", "", ""]
        if people <= bench.people:  # ALS scores all pairs, so its time grows with the square.
            als = peer("als", job.tables, bench.threads)
            beside = [*als.cells(), ratio(als.seconds, job.total.seconds)]
        steps = [duration(step.seconds) for step in job.steps.values()]
        yield [f"{people:,}", *steps, *job.total.cells(), *growth, *beside]
        before = job.total
