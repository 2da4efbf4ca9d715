"""The whole job on companies with one awkward feature, against the plain one."""

from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.measure import Bench, duration, ratio, table
from benchmarks.product import Job, company_job, whole_job
from whomto import demo


def run(bench: Bench) -> None:
    steps = ["`import`", "`build`", "`recommend --all`", "whole job", "peak memory"]
    header = ["company", *steps, "time over plain", "memory over plain"]
    note = "The manager's reports and the paper's authors are at most half of the company."
    table(f"Awkward shapes, {bench.people:,} people", header, _rows(bench), note)


def _rows(bench: Bench) -> Iterator[list[str]]:
    plain, tables = company_job(bench, bench.people), demo.company(bench.people)

    def row(label: str, job: Job) -> list[str]:
        over_plain = [ratio(job.total.seconds, plain.total.seconds), ratio(job.total.peak, plain.total.peak)]
        return [label, *(duration(step.seconds) for step in job.steps.values()), *job.total.cells(), *over_plain]

    yield row("plain", plain)
    for label, shape in inputs.SHAPES.items():
        yield row(label, whole_job(bench, inputs.written(shape(tables), bench.scratch / shape.__name__)))
