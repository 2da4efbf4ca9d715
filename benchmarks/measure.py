"""Clocks, checks and tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Bench(NamedTuple):
    people: int
    threads: int
    data: Path | None
    scratch: Path
    earlier: Path | None = None
    """The checkout of an earlier release, to time beside this one."""


class Cost(NamedTuple):
    seconds: float
    peak: float
    """Resident bytes."""
    output: str = ""

    def cells(self) -> list[str]:
        return [duration(self.seconds), f"{self.peak / 1e6:,.0f} MB"]


def process(module: str, *arguments: object, checkout: Path | None = None) -> Cost:
    """`python -m module arguments`, from start to exit."""
    here = Path(__file__).parent
    command = [sys.executable, "-m", module, *map(str, arguments)]
    watched = [sys.executable, "-S", here / "stopwatch.py", *command]
    done = subprocess.run(watched, capture_output=True, text=True, cwd=here.parent, env=environment(checkout))
    check(done.returncode == 0, f"`{' '.join(command)}` succeeds\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    return Cost(*map(float, figures.split()), output)


def environment(checkout: Path | None) -> dict[str, str]:
    """Return the variables with which Python finds the whomto of that checkout, or else the usual one.

    An installed program has its bytecode cached, so that is never turned off.
    """
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return variables | ({"PYTHONPATH": str(checkout.resolve() / "src")} if checkout else {})


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def best(work: Callable[..., object], *arguments: object) -> float:
    """The fastest of five runs, or of as many as start within two seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        times.append(seconds(work, *arguments))
    return min(times)


def check(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"This check failed: {claim}")


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1e3, "ms")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def ratio(top: float, bottom: float) -> str:
    value = top / bottom
    return f"{value:,.0f}x" if value >= 100 else f"{value:.3g}x"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = "") -> None:
    """Each row is printed as soon as it has been measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    if note:
        print(f"\n{note}", flush=True)
