"""Errors that a user can fix. Each message names the cause and the fix."""


class WhomtoError(Exception):
    """The base of every error that whomto raises on purpose."""


class InputError(WhomtoError):
    """A file, frame or argument cannot be used as it is."""


class UnknownPersonError(InputError):
    """An id, e-mail or name fits nobody, or more than one person."""


class ConfirmationError(InputError):
    """An import would drop most people, and was not forced. `question` says so, and names no option."""

    def __init__(self, question: str) -> None:
        super().__init__(
            f"{question} Nothing was changed. If that is right, add --yes (in Python, force=True). "
            "To add to them instead, import it under another --source."
        )
        self.question = question


class WorkspaceError(WhomtoError):
    """The workspace is missing, damaged or of a newer format."""
