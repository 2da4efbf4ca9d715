"""The filters with which templates word and address things."""

import re
import unicodedata
from hashlib import blake2s
from urllib.parse import quote_plus, urlencode

from markupsafe import Markup, escape

from whomto.engine.graph.people import Person
from whomto.notes import counted, holdings
from whomto.privacy.facts import web_address

_HUES = 8  # As app.css has.
_INITIAL = re.compile(r"([^\W_])\S*")


def anchor(*parts: str) -> str:
    """An element's id, whatever the parts hold."""
    return "at-" + blake2s(repr(parts).encode(), digest_size=6).hexdigest()


def address(path: str, /, **query: object) -> str:
    """Without the parameters that are empty."""
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}".rstrip("?")


def face(person: Person) -> dict[str, str]:
    """Return the texts with which a card shows somebody."""
    return {
        "id": person.id,
        "anchor": anchor(person.id),
        "href": f"/person?id={quote_plus(person.id)}",
        "hue": str(hue(person.id)),
        "initials": initials(person.name),
        "name": person.name,
        "role": person.role,
    }


def initials(name: str) -> str:
    letters = _INITIAL.findall(unicodedata.normalize("NFC", name))
    return "".join(letters[:1] + letters[1:][-1:]).upper()[:2] or "?"


def hue(person: str) -> int:
    return blake2s(person.encode()).digest()[0] % _HUES


def years(first: int | None, last: int | None) -> str:
    if first and last and first != last:
        return f"{first}\N{EN DASH}{last}"
    return str(first or (f"until {last}" if last else ""))


def sentence(text: str) -> str:
    return text if text.rstrip('"').endswith((".", "?", "!", "…")) else f"{text}."


def is_web_address(text: str | None) -> bool:
    return text is not None and web_address(text) == text


def short_address(url: str) -> str:
    return re.sub(r"(?i)^https?://(www\.)?|/$", "", url)


def with_code(message: str) -> Markup:
    """Messages put commands in backticks. Given Markup, `re.sub` would escape the tags too."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


FILTERS = {
    "address": address,
    "anchor": anchor,
    "counted": counted,
    "face": face,
    "holdings": holdings,
    "hue": hue,
    "initials": initials,
    "is_web_address": is_web_address,
    "sentence": sentence,
    "short_address": short_address,
    "thousands": "{:,}".format,
    "with_code": with_code,
    "years": years,
}
