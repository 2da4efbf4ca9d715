"""`whomto import` of each system's export, at ten times the usual size."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import company_exports, conference_exports
from benchmarks.measure import Bench, check, table
from benchmarks.product import whomto


def run(bench: Bench) -> None:
    table("`whomto import` of an export", ["export", "records", "on disk", "time", "peak memory"], _rows(bench))


def _rows(bench: Bench) -> Iterator[list[str]]:
    scale, folder = bench.people / company_exports.STAFF, bench.scratch / "export"
    for name, write_company in company_exports.WRITERS.items():
        folder.mkdir()
        yield _imported(name, folder, *write_company(folder, scale))
    for name, (write, full, _) in conference_exports.WRITERS.items():
        folder.mkdir()
        write(folder, count := int(full * scale))
        yield _imported(name, folder, folder, count)


def _imported(name: str, folder: Path, export: Path, count: int) -> list[str]:
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    cost = whomto(workspace := folder.with_name("imported"), "import", export, "--json")
    check(sum(json.loads(cost.output)["tables"].values()) >= count, f"{name} gives a row or more for each record")
    for made in (folder, workspace):
        shutil.rmtree(made)
    return [name, f"{count:,}", f"{size / 1e6:,.0f} MB", *cost.cells()]
