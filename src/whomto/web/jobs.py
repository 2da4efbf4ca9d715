"""Builds and evaluations, each in a child process, so that the server neither slows down nor keeps their memory."""

import atexit
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Literal

Kind = Literal["build", "evaluation"]
State = Literal["idle", "running", "done", "failed"]

_LOST = "The work stopped unexpectedly, perhaps for lack of memory. The server's log may say more. Try again."


@dataclass(frozen=True)
class Job:
    state: State = "idle"
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None
    result: Any = None
    """`Built` or `Evaluation`. It is kept in memory only."""


class Runner:
    """Runs one kind of job on one workspace, one at a time. `job` is the latest."""

    def __init__(self, kind: Kind, folder: Path) -> None:
        self.job = Job()
        self._command = [sys.executable, "-P", "-m", "whomto.web.worker", kind, str(folder)]
        self._lock, self._again = Lock(), False

    def start(self, *, again: bool = False) -> Job:
        """If one is running, it does instead; or, with `again`, another follows it, since the data has changed."""
        with self._lock:
            if self.job.state == "running":
                self._again |= again
            else:
                self.job = Job("running", "Starting")
                Thread(target=self._run, daemon=True).start()
            return self.job

    def _run(self) -> None:
        while True:
            ended = self._follow_child()
            with self._lock:
                if not self._again:
                    self.job = ended
                    return
                self._again = False

    def _follow_child(self) -> Job:
        ended = Job("failed", error=_LOST)
        with (
            suppress(OSError, pickle.UnpicklingError),
            subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child,
        ):
            assert child.stdout
            atexit.register(child.kill)  # A build is committed in one step, so it may die at any time.
            with suppress(EOFError):
                while True:
                    match pickle.load(child.stdout):
                        case "progress", (stage, done, total):
                            self.job = replace(self.job, stage=stage, done=done, total=total)
                        case "result", result:
                            ended = Job("done", result=result)
                        case "error", message:
                            ended = Job("failed", error=message)
            atexit.unregister(child.kill)
        return ended
