"""Groups whose membership says something sensitive about a person. They count in no score and in no reason.

A group is sensitive by the words of its name, or because its source marks it so. The admin can decide otherwise.
"""

from functools import cache

import polars as pl

from whomto.engine.graph.names import key_of_name, name_key
from whomto.engine.graph.sensitive_words import HARMLESS, WORDS

DECISIONS = {"name": pl.String, "sensitive": pl.Int64}
"""What the admin has decided: 1 for sensitive and 0 for ordinary, by the `group_key` of the name."""


def group_key(name: pl.Expr) -> pl.Expr:
    """The same text for "#Mental_Health" and "mental-health"."""
    return name_key(name.str.strip_chars_start("# ").str.replace_all("_", " "))


def sensitive_subject(name: pl.Expr) -> pl.Expr:
    """What the name or description of a group suggests that it is about, such as "health". Null for an ordinary one."""
    # Both spellings are tried, since the capitals in "BlackEngineers" part words and those in "LGBTQia" do not.
    parted = name.str.replace_all(r"(\p{Ll})(\p{Lu})", "${1} ${2}")
    text = pl.format(" {} | {} ", group_key(name), group_key(parted)).str.replace_all(HARMLESS, " ")
    return pl.coalesce(
        pl.when(text.str.contains_any(parts)).then(pl.lit(subject)) for subject, parts in _parts().items()
    )


@cache
def _parts() -> dict[str, list[str]]:
    """Return each word as it stands in a key, with a space where it must end. Chinese and the like have no spaces."""

    def part(word: str) -> str:
        before, after = ("" if end == "*" or ord(end) > 0x3000 else " " for end in (word[0], word[-1]))
        return before + key_of_name(word.strip("*").replace("_", " ")) + after

    return {subject: [*map(part, words.split())] for subject, words in WORDS.items()}


def with_decisions(groups: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """Return the table of groups with the column `decided`: what the admin has said of each, or null."""
    key = group_key(pl.col("name"))
    decided = key.replace_strict(decisions["name"], decisions["sensitive"], default=None, return_dtype=pl.Boolean)
    return groups.with_columns(decided=decided)


def are_sensitive(groups: pl.DataFrame) -> pl.Series:
    """Return, for each row of the table of groups, whether it is left out."""
    guessed = pl.col("marked") | sensitive_subject(pl.col("name")).is_not_null()
    return groups.select(pl.coalesce("decided", guessed) if "decided" in groups.columns else guessed).to_series()
