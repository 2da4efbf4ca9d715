"""Open the workspace for one command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import whomto
from whomto.cli.terminal import progress_bar
from whomto.libraries import skip_integrations
from whomto.threads import set_threads

if TYPE_CHECKING:
    from whomto.workspace import Workspace


@contextmanager
def opened(folder: Path, threads: int | None, *, bar: bool = True) -> Iterator["Workspace"]:
    set_threads(threads)  # Before Polars and BLAS load.
    skip_integrations()
    with progress_bar(bar) as progress:
        yield whomto.Workspace(folder, progress=progress)
