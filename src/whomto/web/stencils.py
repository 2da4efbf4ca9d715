"""The templates, and a quick way to fill the few that every list page needs.

Jinja takes longer over a list page than all the rest of the request. But most cards and pages differ only in some
texts. So such a template is rendered once with a hole for each text, and the escaped texts are put into that stencil.
"""

import secrets
from collections.abc import Hashable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

from whomto.web.wording import FILTERS

templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(FILTERS)

_CUT = secrets.token_hex(16)  # Secret, so that nobody's text can pass for a hole.


def filled(template: str, texts: Mapping[str, str], **fixed: Hashable) -> Markup:
    """Return what Jinja gives for the template with all these values.

    The template may only print the `texts`, and test whether they are empty. `fixed` values should take few forms,
    since each combination is rendered once.
    """
    parts = _stencil(template, tuple(texts), tuple(map(bool, texts.values())), **fixed).copy()
    escaped = {name: escape(text) for name, text in texts.items()}
    parts[1::2] = map(escaped.__getitem__, parts[1::2])
    return Markup("".join(parts))


@lru_cache(512)
def _stencil(template: str, names: tuple[str, ...], has_text: tuple[bool, ...], **fixed: Hashable) -> list[str]:
    """Return the pieces of markup, with the name of a text between each two."""
    holes = {name: _Hole(name) if has else "" for name, has in zip(names, has_text, strict=True)}
    return templates.get_template(template).render(holes | fixed).split(_CUT)


class _Hole:
    """Stands for a text that is not empty. Any use that would need the text itself fails."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __html__(self) -> str:
        return f"{_CUT}{self._name}{_CUT}"

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(f"A stencil can only print '{self._name}', or test whether it is empty.")

    __eq__ = __hash__ = __str__ = _refuse
