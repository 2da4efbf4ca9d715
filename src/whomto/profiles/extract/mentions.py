"""Each name on a page, with the features of its form and context that the classifier reads."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whomto.profiles.extract.cues import CAREER
from whomto.profiles.extract.passages import Passage, passages
from whomto.profiles.extract.registry import Registry, key
from whomto.profiles.extract.resolve import with_whole_names
from whomto.profiles.extract.spans import INSTITUTIONS, Span, Tag, find_spans
from whomto.profiles.extract.tagger import Tagger
from whomto.profiles.pages import Page

_SMALL_WORDS = frozenset(
    "at in from of and with by for to on as the a an , . ( ) : ; - @ / [ ] \t 's prof dr professor "  # noqa: SIM905
    "joining joined where working before after".split(" ")
)
_TOKEN = re.compile(r"['\u2019]s\b|\w+|[^\w ]")
_LISTED = re.compile(r"[ ,;*†&]*(?:\([^()]*\))?[ ,;*†&]*(?:and )?(?:(?:at|from|the|Prof\w*\.?|Dr\.?) )*")
_TITLED = re.compile(r"(?:with|. by|. of|nder) [Pp]rofessors? [A-Z]")
_SETS_TIME = re.compile(r"(?:Before|After|Prior to)(?: joining| coming to| moving to)?(?: the)? $")
_SELF = re.compile(r"\b(?:I|[Mm]y|[Hh]e|[Ss]he|[Hh]is|[Hh]er|[Jj]e)\b")
_SUBJECT = re.compile(
    r"\b(?:scienc|engineer|mathemat|comput|statistic|physic|informat|learning|intelligence|systems|theory|electr"
    r"|biolog|linguistic|econom|security|vision|language|software|data|robotic|network|logic|design|technolog|AI\b|ML\b|NLP\b|E?E?C[SE]E?\b)",
    re.I,
)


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
    own = key(owner).split()
    authors = [_authors(part, found, own) for part, found in zip(parts, spans, strict=True)]
    cited = {part.block for part, found in zip(parts, authors, strict=True) if found}
    tags: dict[str, list[Tag]] = {}
    if tagger:
        # Reference lists are most of the text, and their form already tells authors from titles.
        prose = [n for n, part in enumerate(parts) if part.section != "publication" and part.block not in cited]
        prose = [n for n in prose if any(span.form not in INSTITUTIONS | {"unit", "title"} for span in spans[n])]
        texts = list(dict.fromkeys(parts[n].text for n in prose))
        tags = dict(zip(texts, tagger(texts), strict=True))
        for n in prose:
            spans[n] = find_spans(parts[n], tags[parts[n].text], registry)
    spans = with_whole_names(parts, spans, registry)
    counts = Counter(span.name for found in spans for span in found)
    mentions = []
    for place, part in enumerate(parts):
        shared = list(_of_passage(parts, place, spans[place], own, part.block in cited))
        for number, span in enumerate(spans[place]):
            if not _is_owner(span.text, own):
                is_author = span in authors[place]
                features = [*shared, *_of_form(span, part.text in tags), *_of_context(parts, spans, place, number)]
                features += ["author"] * is_author + ["repeated"] * (counts[span.name] > 1)
                mentions.append(Mention(span, parts, place, is_author, tuple(dict.fromkeys(features))))
    return mentions


def _is_owner(name: str, own: list[str]) -> bool:
    words = key(name).split()
    if not words or not own:
        return False
    return set(words) <= set(own) or (words[-1] == own[-1] and words[0][0] == own[0][0])


def _authors(passage: Passage, spans: list[Span], own: list[str]) -> list[Span]:
    """The others in a list of people that includes the owner."""
    lists: list[list[Span]] = []
    for span in spans:
        if span.form == "person":
            if lists and _LISTED.fullmatch(passage.text[lists[-1][-1].end : span.start]):
                lists[-1].append(span)
            else:
                lists.append([span])
    with_owner = [names for names in lists if any(_is_owner(span.text, own) for span in names)]
    return [span for names in with_owner for span in names if not _is_owner(span.text, own)]


def _of_passage(parts: list[Passage], place: int, spans: list[Span], own: list[str], cited: bool) -> Iterator[str]:
    part = parts[place]
    yield "bias"
    yield f"section={part.section}"
    yield from (f"has={cue}" for _, _, cue in part.cues if cue not in CAREER)
    if cited:
        yield "cited"
    if place < 8:
        yield "early"
    if part.section == "news" and re.search(r"\b(?:[Hh]e|[Ss]he|his|her)\b", part.text):
        yield "about another person"
    elif _SELF.search(part.text) or (spans and _is_owner(spans[0].text, own)):
        yield "self"
    elif spans and spans[0].form == "person" and spans[0].start < 20 and not _SUBJECT.search(spans[0].text):
        yield "about another person"


def _of_form(span: Span, tagged: bool) -> Iterator[str]:
    yield f"form={span.form}"
    yield f"institution={span.form in INSTITUTIONS}"
    if tagged and span.form not in INSTITUTIONS:
        yield f"tag={span.tag}"
    if span.form not in INSTITUTIONS and _SUBJECT.search(span.text):
        yield "names a subject"
    if span.linked:
        yield "linked"


def _hint(parts: list[Passage], place: int, span: Span) -> tuple[str, str]:
    """The relation that the nearest cue to a career suggests, and where that cue is."""
    part = parts[place]
    cues = [(start, end, cue) for start, end, cue in part.cues if cue in CAREER]
    # A post that qualifies a person's name ("with Professor Smith") is not the owner's.
    left = [cue for start, end, cue in cues if end <= span.start and not _TITLED.match(part.text, max(start - 5, 0))]
    right = [cue for start, _, cue in cues if start >= span.end]
    if _SETS_TIME.search(part.text[: span.start][-30:]) and span.start < 40:
        return "", ""
    if any(cue == "hiring" and start < span.start for start, _, cue in part.cues):
        return "", ""
    if left:
        last = [cue for _, end, cue in part.cues if end <= span.start][-1]
        return ("", "") if last in ("award", "event") and span.form in INSTITUTIONS else (CAREER[left[-1]], "left")
    if part.section in ("education", "employment"):
        return part.section, "section"
    if any(cue in ("award", "event") for _, _, cue in part.cues):
        return "", ""
    if right:
        return CAREER[right[0]], "right"
    if len(part.text) < 120 and not _SELF.search(part.text):
        for step in (-1, -2, -3, 1, -4):
            other = parts[place + step] if 0 <= place + step < len(parts) else part
            near = [cue for start, _, cue in other.cues if cue in CAREER and not _is_suffix(other.text, start, cue)]
            if near and other.section == part.section and len(other.text) < 120:
                return CAREER[near[0]], "lines"
        if place < 12:
            return "employment", "letterhead"
    return "", ""


def _of_context(parts: list[Passage], spans: list[list[Span]], place: int, number: int) -> Iterator[str]:
    part, others = parts[place], spans[place]
    span, text = others[number], part.text
    kind = "institution" if span.form in INSTITUTIONS else "name"
    left = [cue for _, end, cue in part.cues if end <= span.start]
    right = [cue for start, _, cue in part.cues if start >= span.end]
    hint, where = _hint(parts, place, span)
    yield from (f"hint={hint}", f"hint={hint}, {where}", f"{kind}, hint={hint}", f"{kind}, section={part.section}")
    yield f"left={left[-1] if left and left[-1] not in CAREER else ''}"
    if not left and right and right[0] not in CAREER:
        yield f"right={right[0]}"
    if "advised" in left[-2:] or right[:1] == ["advised"] or span.form == "person":
        earlier = [cue for other in parts[max(place - 2, 0) : place] for _, _, cue in other.cues]
        stage = [cue for cue in earlier + left if cue in ("doctorate", "degree", "job")]
        yield f"stage={stage[-1] if stage else ''}, advised={'advised' in left[-2:]}"

    # A name in a list shares the words that lead into the list.
    first = number
    while first and _is_listed(text[others[first - 1].end : others[first].start]):
        first -= 1
    before = _words(text[: span.start])[-1:] or ["start"]
    leading = _words(text[: others[first].start])[-1:] or ["start"]
    after = _words(text[span.end :])[:1] or ["end"]
    yield from (f"{kind}, before={before[0]}", f"{kind}, leading={leading[0]}", f"{kind}, after={after[0]}")
    if where == "left" and re.search(r"\bI\b" if part.section == "news" else _SELF, text[: span.start]):
        yield f"{kind}, own clause, hint={hint}"
    if where == "left" and leading[0] in ("at", "from", "joined", "of"):
        yield f"{kind}, leading={leading[0]}, hint={hint}"
    if first == 0 and others[0].start < 3 and where == "section" and number == 0 and not part.cues:
        yield "opens an entry"
    for start, end, cue in part.cues:
        if 0 <= start - span.end < 2 or (cue in ("award", "event") and 0 <= start - span.end < 20):
            yield f"just before={_merged(cue)}"
        if 0 <= span.start - end < 9:
            yield f"just after={_merged(cue)}"
    yield from _of_neighbours(parts, spans, place, number, kind)


def _of_neighbours(parts: list[Passage], spans: list[list[Span]], place: int, number: int, kind: str) -> Iterator[str]:
    """A name before a university's is often its unit, and one after it is often its town."""
    part, others = parts[place], spans[place]
    span = others[number]
    strong = span.form in ("university", "known")
    rank = "university" if strong else kind
    for other in others[number + 1 :]:
        between = part.text[span.end : other.start]
        if any(span.end <= start < other.start and cue in CAREER for start, _, cue in part.cues):
            break
        if other.form in INSTITUTIONS:
            if len(between) < 90 and not re.search(r"\b(?:and|before|then)(?: at| the| from)* $", between):
                yield f"{rank} inside an institution"
                yield f"{rank} inside a {other.form}"
            break
    if number:
        previous = others[number - 1]
        between = part.text[previous.end : span.start].lower().removesuffix("the ").strip()
        if between in ("", ",", "(", "in", "-", "'s", "\u2019s", "),"):
            yield f"{rank} follows {'an institution' if previous.form in INSTITUTIONS else 'a name'}"
            yield f"{rank} follows by {between if between.isascii() else ''}"
    below = spans[place + 1] if place + 1 < len(parts) else []
    if not strong and len(part.text) < 90 and below and below[0].form == "university" and below[0].start < 5:
        yield "above a university"
    if re.match(r" (?:at|@) (?:the )?[A-Z]", part.text[span.end :]):
        yield f"{rank} is at something"
    if not any(other.form in INSTITUTIONS for other in others if other is not span):
        yield f"{rank} has no rival"


def _is_suffix(line: str, start: int, cue: str) -> bool:
    """Whether a cue is the title in "Ada Byron, PhD"."""
    return cue == "doctorate" and start > 0 and len(line) - start < 7


def _is_listed(between: str) -> bool:
    return bool(_LISTED.fullmatch(between)) and ("and " in between or "," in between)


def _merged(cue: str) -> str:
    return "degree" if cue == "doctorate" else cue


def _words(text: str) -> list[str]:
    """Small words and punctuation as they are, but for "the"; any other as its class."""
    words = _TOKEN.findall(re.sub(r"\b(Prof|Dr)\.", r"\1", text).lower().replace("\u2019", "'").replace("\u2013", "-"))
    return [word if word in _SMALL_WORDS else "0" if word.isdigit() else "word" for word in words if word != "the"]
