"""Each name on a page, with the features of its form and context that the classifier reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whomto.profiles.extract.cues import CAREER, SELF, SUBJECT
from whomto.profiles.extract.features import ABOUT_OTHERS, LISTED, of_context, of_form, of_passage
from whomto.profiles.extract.hints import is_owner
from whomto.profiles.extract.passages import Passage, passages
from whomto.profiles.extract.registry import Registry, key
from whomto.profiles.extract.resolve import with_whole_names
from whomto.profiles.extract.spans import INSTITUTIONS, Span, Tag, find_spans
from whomto.profiles.extract.tagger import Tagger
from whomto.profiles.pages import Page

_RUNS_ON = re.compile(r" (?:of|for|in|on|with|via|to|from|using|through|by) ")
_RUNS_OUT = re.compile(r"\b(?:of|for|in|on|via|to|from|using|through|the|an?) $")


@dataclass(frozen=True)
class Mention:
    span: Span
    passages: Sequence[Passage]
    """All of the page's."""
    place: int
    is_author: bool
    """Whether it stands in a list of people with the page's owner."""
    features: tuple[str, ...]

    @property
    def passage(self) -> Passage:
        return self.passages[self.place]


def find_mentions(page: Page, owner: str, tagger: Tagger | None, registry: Registry) -> list[Mention]:
    """All names but the owner's own."""
    parts = passages(page)
    spans = [find_spans(part, [], registry) for part in parts]
    parts = [_without_cues_in_names(part, found) for part, found in zip(parts, spans, strict=True)]
    own = key(owner).split()
    authors = [_authors(part, found, own) for part, found in zip(parts, spans, strict=True)]
    cited = {part.block for part, found in zip(parts, authors, strict=True) if found}
    tags: dict[str, list[Tag]] = {}
    if tagger:
        prose = [n for n, part in enumerate(parts) if part.block not in cited and _is_biography(part, n)]
        prose = [n for n in prose if any(span.form not in INSTITUTIONS | {"unit", "title"} for span in spans[n])]
        texts = list(dict.fromkeys(parts[n].text for n in prose))
        tags = dict(zip(texts, tagger(texts), strict=True))
        for n in prose:
            spans[n] = find_spans(parts[n], tags[parts[n].text], registry)
    spans = with_whole_names(parts, spans, registry)
    counts = Counter(span.name for found in spans for span in found)
    mentions = []
    for place, part in enumerate(parts):
        shared = list(of_passage(parts, place, spans[place], own, part.block in cited))
        is_own = ABOUT_OTHERS not in shared
        for number, span in enumerate(spans[place]):
            if not is_owner(span.text, own):
                is_author = span in authors[place]
                features = [
                    *shared,
                    *of_form(span, part.text in tags),
                    *of_context(parts, spans, place, number, is_own),
                ]
                features += ["author"] * is_author + ["repeated"] * (counts[span.name] > 1)
                mentions.append(Mention(span, parts, place, is_author, tuple(dict.fromkeys(features))))
    return mentions


def _without_cues_in_names(passage: Passage, spans: list[Span]) -> Passage:
    """An "Institute for Advanced Studies" says nothing of anybody's studies."""
    names = [span for span in spans if span.form in INSTITUTIONS | {"unit", "title"}]
    cues = (cue for cue in passage.cues if not any(span.start <= cue[0] < span.end for span in names))
    return replace(passage, cues=tuple(cues))


def _is_biography(passage: Passage, place: int) -> bool:
    """What is worth the tagger's time. Most text is lists of papers, news and students, whose form tells enough."""
    if passage.section in ("education", "employment") or (passage.section in ("top", "about") and place < 40):
        return True
    return any(cue in CAREER for _, _, cue in passage.cues) and bool(SELF.search(passage.text))


def _authors(passage: Passage, spans: list[Span], own: list[str]) -> list[Span]:
    """The others in a list of people that includes the owner."""
    lists: list[list[Span]] = []
    for span in spans:
        # Capitalised words that run on into lower-case ones, or out of them, belong to a title.
        in_title = _RUNS_ON.match(passage.text, span.end) or _RUNS_OUT.search(passage.text[: span.start][-20:])
        if span.form == "person" and not in_title and not SUBJECT.search(span.text):
            if lists and LISTED.fullmatch(passage.text[lists[-1][-1].end : span.start]):
                lists[-1].append(span)
            else:
                lists.append([span])
    with_owner = [names for names in lists if any(is_owner(span.text, own) for span in names)]
    return [span for names in with_owner for span in names if not is_owner(span.text, own)]
