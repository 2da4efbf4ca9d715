"""The whole job on each folder of `--data` that has follows or papers, beside ALS."""

from collections.abc import Iterator

from benchmarks.measure import Bench, duration, process, ratio, table
from benchmarks.product import whole_job


def run(bench: Bench) -> None:
    steps = ["`import`", "`build`", "`recommend --all`", "whole job", "peak memory"]
    header = ["network", "people", *steps, "ALS", "ALS as a process", "its memory", "that process over whomto"]
    note = "ALS sees only the follows, or else who wrote with whom. At small sizes, start-up is most of a process."
    table("Real networks", header, _rows(bench), note)


def _rows(bench: Bench) -> Iterator[list[str]]:
    found = [path for name in ("follows", "papers") for path in bench.data.resolve().glob(f"*/{name}.csv*")]
    for folder in sorted({path.parent for path in found}):
        job, als = whole_job(bench, folder), process("benchmarks.peers", "als", folder, bench.threads)
        steps = [duration(step.seconds) for step in job.steps.values()]
        beside = [duration(float(als.output)), *als.cells(), ratio(als.seconds, job.total.seconds)]
        yield [folder.name, f"{job.people:,}", *steps, *job.total.cells(), *beside]
