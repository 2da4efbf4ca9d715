"""Errors that a user can fix. Each message names the cause and the fix."""


class WhomtoError(Exception):
    """The base of every error that whomto raises on purpose."""


class InputError(WhomtoError):
    """A file, frame or argument cannot be used as it is."""


class UnknownPersonError(InputError):
    """An id, e-mail or name fits nobody, or more than one person."""


class WorkspaceError(WhomtoError):
    """The workspace is missing, damaged or of a newer format."""
