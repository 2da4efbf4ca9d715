"""From a text to the words that are compared, with plurals folded and abbreviations spelled out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from whomto.engine.text.stop_words import STOP_WORDS

_LONGEST_WORD = 24  # In bytes.
_MOST_ABBREVIATIONS = 1000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+[+#]*")  # Chinese and Japanese go by character.
_ACCENT_OR_CONTRACTION = re.compile(r"[\u0300-\u036f]|['\u2019](?:s|m|d|t|re|ve|ll)\b")
_SHORT = r"[A-Z][A-Za-z0-9]{0,5}[A-Z]"
_ABBREVIATION = re.compile(rf"\b({_SHORT})s?\b")
_SHORT_IN_BRACKETS = re.compile(rf"\(({_SHORT})s?\)")
_LONG_IN_BRACKETS = re.compile(rf"\b({_SHORT})s? \(([\w -]{{5,80}})\)")
_JOINING = ("of", "and", "for", "the", "in", "to", "on", "a")

_VAGUE = (
    "n na tbd tba tbc nil null unknown sure idk dont don x xx xxx misc general various stuff test networking network "
    "connection connect connecting contact meeting interesting cool nice great good fun friend open learn learning "
    "idea inspiration opportunity collaboration conversation curious attending browsing exploring hi hello thank "
    "minded peer make making event conference particular applicable later ask coffee yes ok expand"
)
_VAGUE_WORDS = frozenset(_VAGUE.split())


def words(text: str) -> list[str]:
    """Return the words of a text in lower case, without accents, and in the singular."""
    plain = text.casefold() if text.isascii() else unicodedata.normalize("NFKD", text.casefold())
    return [*map(_singular, _WORD.findall(_ACCENT_OR_CONTRACTION.sub("", plain)))]


def terms(text: str) -> list[str]:
    """Return the words that may say what a text is about."""
    dropped = stop_words()
    return [word for word in words(text) if word not in dropped and not word.isdigit()]


def says_something(text: str) -> bool:
    """Return False for an answer such as "n/a", "tbd" or "just networking"."""
    return not _VAGUE_WORDS.issuperset(terms(text))


@lru_cache(1 << 16)
def _singular(word: str) -> str:
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us", "is")):
        word = word[:-3] + "y" if word.endswith("ies") else word[: -2 if word.endswith(("sses", "xes", "ches")) else -1]
    return word.encode()[:_LONGEST_WORD].decode(errors="ignore")


@cache
def stop_words() -> frozenset[str]:
    return frozenset(words(STOP_WORDS))


def learn_abbreviations(texts: Iterable[str]) -> dict[str, str]:
    """Return the usual long form of each abbreviation that the texts define, as in "machine translation (MT)"."""
    found: Counter[tuple[str, str]] = Counter()
    for text in texts:
        if "(" in text:
            defined = [(at[1], text[max(at.start() - 100, 0) : at.start()]) for at in _SHORT_IN_BRACKETS.finditer(text)]
            for short, before in defined + _LONG_IN_BRACKETS.findall(text):
                if long := _long_form(short, before):
                    found[short, long] += 1
    usual: dict[str, str] = {}
    for short, long in sorted(found, key=lambda pair: (-found[pair], pair))[:_MOST_ABBREVIATIONS]:
        usual.setdefault(short, long)
    return usual


def _long_form(short: str, text: str) -> str | None:
    """Return the last words of `text` if their initials are `short`. Words such as "of" may be among them."""
    letters, taken = [letter.lower() for letter in short if letter.isalpha()], []
    for word in reversed(re.findall(r"\w+", text.lower())):
        if word[0] == letters[-1]:
            letters.pop()
        elif word not in _JOINING:
            return None
        taken.append(word)
        if not letters:
            return " ".join(reversed(taken))
    return None


def spelled_out(text: str, abbreviations: Mapping[str, str]) -> str:
    """Return the text with the long form after each known abbreviation, unless it is there already."""

    def expanded(found: re.Match[str]) -> str:
        long = abbreviations.get(found[1])
        return f"{found[0]} ({long})" if long and long not in text.lower().replace("-", " ") else found[0]

    return _ABBREVIATION.sub(expanded, text) if abbreviations else text
