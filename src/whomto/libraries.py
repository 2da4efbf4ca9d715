"""Import the libraries that take long to load: late, one at a time, and without the parts that whomto never uses."""

import sys
from functools import cache
from importlib import import_module
from threading import RLock, local
from typing import Any

_INTEGRATIONS = {"lightgbm": ("sklearn", "pandas")}
"""What a library imports if it is installed, only to offer an interface to it."""

_importing = RLock()
_this_thread = local()


@cache
def library(name: str) -> Any:
    """Import a module on any thread.

    Two threads that import parts of SciPy or scikit-learn at once can each be handed half a module, so they take turns.
    """
    with _importing:
        _this_thread.skipped = _INTEGRATIONS.get(name, ())
        try:
            return import_module(name)
        finally:
            _this_thread.skipped = ()


def skip_integrations() -> None:
    """Spare a second of imports. Only whomto's own processes call this, since a user's program may want them."""
    if _Skipper not in sys.meta_path:
        sys.meta_path.insert(0, _Skipper)


class _Skipper:
    @staticmethod
    def find_spec(name: str, *_: Any, **__: Any) -> None:
        if name in getattr(_this_thread, "skipped", ()):
            raise ModuleNotFoundError(name, name=name)
