"""The child process of a job: `python -m whomto.workspace.worker KIND FOLDER`. It pickles its messages to stdout."""

import os
import pickle
import sys
from contextlib import suppress

from whomto.errors import WhomtoError
from whomto.libraries import skip_integrations
from whomto.threads import set_threads


def main(kind: str, folder: str) -> None:
    # Whatever a library prints must not get between the messages.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(*message: object) -> None:
        pipe.write(pickle.dumps(message))
        pipe.flush()

    if hasattr(os, "nice"):
        os.nice(15)  # Members' requests come first.
    set_threads()
    skip_integrations()
    from whomto.workspace.workspace import Workspace

    workspace = Workspace(folder, progress=lambda *progress: send("progress", progress))
    try:
        send("result", workspace.build() if kind == "build" else workspace.evaluate())
    except WhomtoError as error:
        send("error", str(error))


if __name__ == "__main__":
    with suppress(BrokenPipeError, KeyboardInterrupt):  # The server has stopped.
        main(*sys.argv[1:])
