"""Whether a text names a person, and whether a page is theirs rather than a namesake's."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from whomto.engine.graph.names import unaccented
from whomto.profiles.pages import Page

_LEAD_CHARACTERS = 1500
_HONORIFICS = {"dr", "prof", "professor", "mr", "mrs", "jr", "phd"}
_SMALL_WORDS = ("of", "the", "at", "in", "for", "and", "de", "di", "du", "der")
_GAP = rf"(?:[^\w\n]+(?:{'|'.join(_SMALL_WORDS)})\b)*[^\w\n]+"
_UNIT = re.compile(r"\b(dep(t|artment)|faculty|division|group|lab(oratory)?|school of|computer science)\b", re.I)
_NO_PLACE = re.compile(r"(none|n\W?a|unknown|independent( researcher)?|freelancer?|student|self\W?employed)?", re.I)
_LONGER_NAME = re.compile(r"\b(?!The |At |Prof|CS )[A-Z]\w+[ -]$")
_CAMPUS = re.compile(r"(,| -| at)? ?-?[A-Z]")
_SENTENCE_END = re.compile(r"(?<=[a-zA-Z)]{3})(?<!Prof)(?<!Univ)(?<!Dept)[.!?] ")
_TENSE = re.compile(
    r"\b(?:(?P<now>am|is|I.m|currently|now)|was|previously|former(ly)?|before|prior|until|received|obtained"
    r"|completed|earned|graduated|did|got|holds?|spent|worked|visited|from|alumn\w+|collaborat\w+|work with"
    r"|(?<!, )(ph\.? ?d|[bm]\.?sc?|doctorate|degree)\b(?!\.? (student|candidate|researcher|advisor)))\b",
    re.I,
)
_ENDED = re.compile(r"\b(19|20)\d\d ?(-|\u2013|to) ?(\w+\.? )?(19|20)?\d\d\b")
_DISGUISED = re.compile(r" ?[\[({<] ?(at|dot) ?[\])}>] ?")
_PAST_SECTION = re.compile(r"educat|experience|degree|publicat|paper|news|talk|alumni|collaborat|former|past", re.I)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unaccented(text).lower())


def lead(page: Page) -> str:
    """The first screen of text, where people say who they are."""
    return "\n".join(block.text for block in page.blocks[:300] if not block.furniture)[:_LEAD_CHARACTERS]


def _addresses(page: Page) -> set[str]:
    """The e-mail addresses on the first screen and in links, also those written like "jdoe [at] example [dot] org"."""
    text = " ".join([lead(page), *(link.url for link in page.links)]).lower()
    text = _DISGUISED.sub(lambda found: "@" if found[1] == "at" else ".", text)
    return {word.rstrip(".") for word in re.findall(r"[\w.+@-]+", text) if "@" in word}


@dataclass(frozen=True)
class Subject:
    """Somebody to be profiled."""

    id: str
    name: str
    affiliation: str | None = None
    email: str | None = None
    homepage: str | None = None

    @property
    def has_name(self) -> bool:
        """Whether the name is a real one. An id or e-mail in its place must not go to a search service."""
        return "@" not in self.name and (self.name != self.id or " " in self.name or not self.name.isascii())

    @cached_property
    def name_words(self) -> list[str]:
        """Given names first, also for "Doe, Jane"."""
        parts = re.sub(r"\(.*?\)", " ", self.name).split(",", 1)
        return [word for word in words(" ".join(reversed(parts))) if word not in _HONORIFICS] or [self.name]

    @cached_property
    def _full_name(self) -> re.Pattern[str]:
        """A pattern for the name in either order. A middle name may be missing, but must not differ."""
        first, *rest = map(re.escape, self.name_words)
        if not rest:
            return re.compile(first, re.I)
        first += r"\w*" * (len(first) == 1)
        middle = "".join(rf"(?:[ .'-]*{word[0]}\w*)?" for word in rest[:-1]) or r"(?: \w+)?"
        either = rf"{first}(?: [(\"\u201c]\w+[)\"\u201d])?{middle}[\s.'\u2019-]+{rest[-1]}|{rest[-1]},? {first}"
        return re.compile(rf"(?<!\w-)\b(?:{either})\b(?!-\w)", re.I)

    def is_named_in(self, text: str) -> bool:
        return bool(self._full_name.search(unaccented(text)))

    def is_hinted_in(self, text: str) -> bool:
        """Whether the text has the first or the last name."""
        return any(len(word) > 1 and word in words(text) for word in (self.name_words[0], self.name_words[-1]))

    def is_like_handle(self, handle: str) -> bool:
        """Whether a user name resembles the name, as "jdoe" and "~jane" resemble Jane Doe."""
        letters = "".join(re.findall(r"[a-z]", unaccented(handle).lower()))
        return any(
            word[:5] in letters if len(word) > 3 else letters.startswith(word) or letters.endswith(word)
            for word in self.name_words
            if len(word) > 1
        )

    def has_address_on(self, page: Page) -> bool:
        """Whether the page shows their own e-mail address, which no namesake has."""
        return (self.email or "").lower() in _addresses(page)

    def is_confirmed_by(self, page: Page) -> bool:
        """Whether the page has their full name, and their e-mail, its domain, or their affiliation as a present one.

        A page that shows only other addresses at their domain may be that of a colleague with the same name.
        """
        title = page.title[:_LEAD_CHARACTERS]
        if not self.is_named_in(f"{title}\n{lead(page)}"):
            return False
        if self.email and "@" in self.email:
            domain = "." + self.email.lower().rpartition("@")[2]
            if self.has_address_on(page):
                return True
            if any(address.replace("@", ".").endswith(domain) for address in _addresses(page)):
                return False
            if f".{urlsplit(page.url).hostname}".endswith(domain):
                return True
        opening, length = [title], 0
        for block in page.blocks:
            if length < _LEAD_CHARACTERS and not block.furniture and not _PAST_SECTION.search(block.heading):
                opening.append(block.text[:_LEAD_CHARACTERS])
            length += len(block.text) * (not block.furniture)
        sentences = [part for text in opening for part in _SENTENCE_END.split(unaccented(text))]
        return any(_is_at(place, text) for place in self._places for text in sentences)

    def is_at(self, institution: str) -> bool:
        """Whether the name of an institution is their affiliation."""
        return any(_is_at(place, unaccented(institution)) for place in self._places)

    @cached_property
    def _places(self) -> list[str]:
        places = [place.strip() for place in re.split(r"[;/|]", unaccented(self.affiliation or ""))]
        return [place for place in places if not _NO_PLACE.fullmatch(place)]


def _is_at(affiliation: str, sentence: str) -> bool:
    parts = [part for part in re.split(r",| - ", affiliation) if words(part) and not _UNIT.search(part)] or [
        affiliation
    ]
    found = list(_spellings(" ".join(parts)).finditer(sentence))
    if len(parts) > 1:  # The rest may be a country, which pages leave out, or a campus, which must not differ.
        found += [at for at in _spellings(parts[0]).finditer(sentence) if not _CAMPUS.match(sentence, at.end())]
    for mention in found:
        before = sentence[: mention.start()]
        tenses = list(_TENSE.finditer(before))
        if not _LONGER_NAME.search(before) and (tenses[-1]["now"] if tenses else not _ENDED.search(sentence)):
            return True
    return False


def _spellings(place: str) -> re.Pattern[str]:
    """Return a pattern for an institution's name, its acronym, and spellings such as "Univ."."""
    main = [word for word in words(place) if word not in _SMALL_WORDS] or [re.escape(place)]
    spelled = [r"univ\w*" if word.startswith("univ") else word for word in main]
    forms = [f"(?i:{_GAP.join(spelled)})"]
    if len(main) > 2:
        initials = "".join(word[0] for word in main).upper()
        forms.append(rf"(?:(?<=at )|(?<=, )|(?<!.)){re.escape(initials)}")  # Elsewhere it may mean anything.
        if initials.startswith("U"):  # As in "UC San Diego".
            forms.append(f"{re.escape(initials[:2])}(?i:{_GAP}{_GAP.join(spelled[2:])})")
    if re.fullmatch(r"[A-Z]{3,6}", place):
        forms.append(_GAP.join(f"{letter}[a-z]+" for letter in place))
    return re.compile(rf"\b(?:{'|'.join(forms)})\b")
