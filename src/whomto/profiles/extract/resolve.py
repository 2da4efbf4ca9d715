"""One name for each thing: acronyms and short forms become the whole names that the page or the registry has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from whomto.profiles.extract.passages import Passage
from whomto.profiles.extract.registry import Registry, key
from whomto.profiles.extract.spans import INSTITUTIONS, Span


def with_whole_names(passages: Sequence[Passage], spans: list[list[Span]], registry: Registry) -> list[list[Span]]:
    """A page's spans, each passage's in a list. A short form that fits one whole name takes that name and its form."""
    fitting: dict[str, dict[str, str]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for passage, found in zip(passages, spans, strict=True):
        for span in found:
            usual = registry.usual(span.text) if span.form in INSTITUTIONS | {"unit", "person"} else None
            name = spellings.setdefault(key(span.text), usual or span.text)
            if span.form in INSTITUTIONS | {"unit"} and " " in span.text:
                shorts = re.findall(r"^ ?\(([A-Z][\w&-]*[A-Z]\w*)[),]", passage.text[span.end :])
                if span.form != "unit":
                    shorts += ["".join(word[0] for word in key(span.text).split())]
                    shorts += re.findall(r"^([A-Z]{3,}|\w+(?= University$| Institute of Tech))", span.text)
                for short in shorts:
                    fitting[key(short)][name] = span.form

    def resolved(span: Span) -> Span:
        whole = fitting.get(key(span.text), {})
        is_short = span.form in ("acronym", "known") or (span.form == "word" and len(span.text) > 3)
        if is_short and len(whole) == 1:
            [(name, form)] = whole.items()
            if span.form != "known" or (form != "unit" and not key(name).startswith(key(span.text))):
                return replace(span, name=name, form=form)
        if span.form == "person" and registry.usual(span.text):
            span = replace(span, form="known")
        return replace(span, name=spellings[key(span.text)])

    return [list(map(resolved, found)) for found in spans]


class Namesakes:
    """Joins "J. Smith" to a listed person only where no other Smith, listed or on any page, could be meant."""

    def __init__(self, listed: Iterable[str], mentioned: Iterable[str]) -> None:
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._seen: dict[str, set[str]] = defaultdict(set)
        for name in listed:
            self._listed[_parts(name)[-1]].append(name)
        for name in mentioned:
            self._seen[_parts(name)[-1]].add(name)

    def whole(self, name: str) -> str:
        surname = _parts(name)[-1]
        fits = [other for other in self._listed.get(surname, ()) if _may_be(name, other)]
        if len(fits) != 1 or any(_may_be(name, seen) and not _may_be(seen, fits[0]) for seen in self._seen[surname]):
            return name
        return fits[0]


def _parts(name: str) -> list[str]:
    return key(name.replace(".", ". ")).split() or [""]


def _may_be(name: str, other: str) -> bool:
    """Whether two people of one surname have given names that agree as far as both are written."""
    ours, theirs = _parts(name)[:-1], _parts(other)[:-1]
    pairs = list(zip(ours, theirs, strict=False))
    return bool(pairs) and all(a == b or (1 in (len(a), len(b)) and a[0] == b[0]) for a, b in pairs)
