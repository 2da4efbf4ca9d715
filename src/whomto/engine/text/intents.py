"""What a clause says that its writer is after, if that is one side of a usual pair, such as raising and investing.

Set phrases decide first. For somebody who uses none, a classifier guesses from their whole answer.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from whomto.engine.kernels.arrays import Array
from whomto.engine.text.answers import OFFERING, SEEKING, Field
from whomto.engine.text.intent_model import INTENTS, IntentModel, wording_words
from whomto.engine.text.intent_phrases import OPPOSITE, PHRASES, TITLES, Intent
from whomto.engine.text.job_hints import HINT, INTEREST, OF_A_SEARCH, PLAN, RESTLESS
from whomto.engine.text.words import says_something, terms, words

_NEGATED = r"(?:\b(?:not|no|never|nor)|n't)\b[^,;:]*"
_DENIED = r"(?:\b(?:not|no)|n't) (?:\w+ )?(?:hir|rais|sell|buy|look|seek|recruit|vendor|invest|sales)"
_FUND = r"(?i)\b(?:ventures|capital|vc|fund|angels)$"
_AT_A_FUND = r"\b(?:partner|principal|associate)\b"
_NO_INVESTORS = (
    r"(?i)bootstrapp|(?:not|n't) (?:\w+ ){0,3}(?:raising|fundraising|investors|funding)|no (?:investors|vcs)"
)
_PERSONAL = rf"\b(?:i|we|my|our|me|us|{SEEKING}|{OFFERING}|need|want)\b"
_USUAL_SHARE = (
    0.1  # Where this share of those who answered use a set phrase, the others are likely to have intents too.
)
_LIKELY, _MAY_BE_PRIVATE, _HINTS, _SURE = 0.25, 0.35, 0.4, 0.65
_ABOUT_JOBS = (Intent.JOB_SEEKING | Intent.HIRING).value
_ASKING, _JOINING = rf"(?i)\b(?:{SEEKING})\b", {"and", "or"}
_SUBJECT_WORD = 0.2
_FEWEST_USERS = 4


def with_intents(rows: pl.DataFrame, people: pl.DataFrame, model: IntentModel, *, is_one_firm: bool) -> pl.DataFrame:
    """Add `intent`, `private` and `subject` to the rows of `clauses`, among which are people's titles.

    `people` has person and institution. Within one firm, colleagues read the answers, so more is kept private.
    """
    text, column = pl.col("text"), pl.col("column")
    plain = text.str.to_lowercase().str.replace_all("\u2019", "'")
    # An answer under "What are you looking for?" is often a bare noun.
    question = column.replace_strict({Field.SEEKS.value: "looking for ", Field.OFFERS.value: "offering "}, default="")
    is_bare = ~pl.when(column < Field.TITLE.value).then(plain).str.contains(_PERSONAL)
    question = pl.when(pl.col("field") == column, is_bare).then(question).otherwise(pl.lit(""))
    rows = rows.join(people.select("person", "institution"), on="person", how="left", maintain_order="left")
    rows = rows.with_columns(plain=plain, asked=question + plain, question=question)

    is_answer, is_title = (rows["column"] < Field.TITLE).to_numpy(), (rows["column"] == Field.TITLE).to_numpy()
    intent = np.zeros(rows.height, np.int16)
    intent[is_answer] = _by_phrases(rows.filter(is_answer), PHRASES, "plain", "asked")
    at_a_fund = (pl.col("institution").str.contains(_FUND) & plain.str.contains(_AT_A_FUND)).fill_null(False)
    titles = rows.filter(is_title)
    intent[is_title] = (
        _by_phrases(titles, TITLES, "plain") | titles.select(at_a_fund)[:, 0].to_numpy() * Intent.INVESTING
    )
    rows = _with_guesses(rows.with_columns(intent=intent), model)

    flags = pl.col("intent")
    declines = pl.col("person").is_in(pl.col("person").filter(text.str.contains(_NO_INVESTORS)).implode())
    flags = pl.when(declines).then(flags & ~Intent.FOUNDING.value).otherwise(flags)
    seeks_job = (flags & Intent.JOB_SEEKING.value) > 0
    # What follows a job search, such as "can start in May", gives it away too. So may anything else that they seek.
    rows = rows.with_columns(search_at=pl.when(seeks_job).then(place := pl.int_range(pl.len())))
    private = pl.col("private") | (place >= pl.col("search_at").min().over("person", "column")).fill_null(False)
    is_stated = ((flags & ~Intent.FOUNDING.value) > 0) & ((flags & Intent.GUESSED.value) == 0)
    private |= (column < Field.TITLE.value) & ~is_stated & pl.col("plain").str.contains(PLAN)
    if is_one_firm:
        private |= _hint_at_leaving(rows, model)
    has_private = pl.col("person").is_in(pl.col("person").filter(private).implode())
    private |= has_private & (pl.col("field") == Field.SEEKS.value)
    rows = rows.with_columns(intent=flags, private=private)
    return _with_subjects(_joined(rows.with_columns(pl.col("private") | _are_unclear_wishes(rows))), model)


def _hint_at_leaving(rows: pl.DataFrame, model: IntentModel) -> pl.Series:
    """Judge the clauses one by one. In a whole answer, a description of one's work would drown a short hint."""
    among = rows["column"] < Field.TITLE
    texts = rows.filter(among)["text"].unique(maintain_order=True)
    texts = texts.filter(pl.Series([*map(says_something, texts)], dtype=pl.Boolean))
    chance = model.chances(texts.to_list())[:, INTENTS == Intent.JOB_SEEKING][:, 0]
    least = np.where(texts.str.to_lowercase().str.contains(OF_A_SEARCH), _HINTS / 4, _HINTS)
    return among & (rows["text"].is_in(texts.filter(chance >= least).implode()) | rows["plain"].str.contains(RESTLESS))


def _are_unclear_wishes(rows: pl.DataFrame) -> pl.Series:
    """Return which clauses are wishes that are not recognised as something other than a job search.

    Recognised are another intent, an interest such as "help with X", and the bare name of what somebody here does.
    """
    intent, plain, is_wish = pl.col("intent"), pl.col("plain"), pl.col("field") == Field.SEEKS.value
    is_stated = ((intent & ~Intent.FOUNDING.value) > 0) & ((intent & Intent.GUESSED.value) == 0)
    has_hint = plain.str.contains(HINT)
    is_guessed = ((intent & Intent.GUESSED.value) > 0) & ((intent & _ABOUT_JOBS) == 0)
    is_clear = is_stated | (~has_hint & (is_guessed | plain.str.contains(INTEREST)))
    unclear = rows.filter(is_wish, ~is_clear, ~has_hint)["text"].unique()
    names = []
    if unclear.len():
        subjects = {word for text in rows.filter(~is_wish)["text"].unique() for word in words(text)} - wording_words()
        names = [
            text for text in unclear if subjects.issuperset({*words(re.sub(_ASKING, "", text))} - _JOINING or [""])
        ]
    return rows.select(is_wish & ~is_clear & ~pl.col("text").is_in(names)).to_series()


def _is_usual(rows: pl.DataFrame) -> bool:
    """Return whether this is an event at which people write of their intents."""
    answers = rows.filter(pl.col("column") < Field.TITLE.value)
    stating = answers.filter(pl.col("intent").is_between(1, Intent.FOUNDING.value - 1))["person"].n_unique()
    return stating >= max(_USUAL_SHARE * answers["person"].n_unique(), 3)


def _with_guesses(rows: pl.DataFrame, model: IntentModel) -> pl.DataFrame:
    """Guess the intent of each answer of those who state none. What else may be a job search is `private`."""
    intent, is_answer = pl.col("intent"), pl.col("column") < Field.TITLE.value
    answered = rows.with_columns(
        states=((intent & ~Intent.FOUNDING.value) > 0).any().over("person"),
        founds=(intent > 0).any().over("person"),
    ).filter(is_answer)
    by_answer = answered.filter((intent & ~Intent.FOUNDING.value) == 0).group_by(
        "person", "column", maintain_order=True
    )
    answers = by_answer.agg(
        pl.col("states", "founds").first(), text=pl.col("question").first() + pl.col("text").str.join(" ")
    )
    answers = answers.filter(pl.Series([*map(says_something, answers["text"])], dtype=pl.Boolean))
    chances = model.chances(answers["text"].to_list())[:, :-1]
    chance, guess = chances.max(axis=1), INTENTS[chances.argmax(axis=1)]
    # A founder who is misread as an investor or a job seeker would be shown no investors.
    is_likely = (chance >= _LIKELY) & ~(answers["founds"].to_numpy() & (guess != Intent.RAISING))
    is_denied = answers["text"].str.to_lowercase().str.contains(_DENIED).to_numpy()
    holds = ((chance >= _SURE) | (is_likely & _is_usual(rows))) & ~is_denied & ~answers["states"].to_numpy()
    # Hiding too much is the smaller fault, so a job search need not be the best guess.
    job = chances[:, INTENTS[:-1] == Intent.JOB_SEEKING][:, 0]
    may_seek_job = (job >= _MAY_BE_PRIVATE) | (holds & (job >= _LIKELY / 2)) & (guess & _ABOUT_JOBS > 0)
    guesses = answers.select("person", "column").with_columns(
        guess=((guess | Intent.GUESSED) * holds).astype(np.int16), private=may_seek_job
    )
    rows = rows.join(guesses, on=["person", "column"], how="left", maintain_order="left")
    is_private = pl.col("private").fill_null(False) & ((intent & ~Intent.FOUNDING.value) == 0)
    return rows.with_columns(intent | pl.col("guess").fill_null(0), is_private)


def _with_subjects(rows: pl.DataFrame, model: IntentModel) -> pl.DataFrame:
    """Add each passage's `subject`. Where people write of wishes and intents, it has only the words that name one.

    So a founder is near the investors in their field, and not near all who write as founders do.
    """
    intent = pl.col("intent")
    rows = rows.with_columns(role=(intent & ~Intent.GUESSED.value).bitwise_or().over("person"))
    has_role = (pl.col("role") > 0) | _is_usual(rows)
    is_worded = (has_role & (pl.col("column") <= Field.TITLE.value)) | (pl.col("field") == Field.SEEKS.value)
    worded = rows.filter(is_worded)
    found = [(text, term) for text in worded["text"].unique() for term in terms(text)]
    used = worded.join(pl.DataFrame(found, {"text": pl.String, "term": pl.String}, orient="row"), on="text")
    used = used.group_by("term").agg(pl.col("person").n_unique(), pl.col("role").unique())
    # A word that many use, and all with the same intent, is part of how they say it.
    is_jargon = (pl.col("person") >= _FEWEST_USERS) & (pl.col("role").list.len() == 1) & (pl.col("role").list[0] > 0)
    used = used.filter(~pl.col("term").is_in(wording_words())).sort("term")
    chance = model.names_a_subject(used["term"].to_list())
    least = np.where(used.select(is_jargon)[:, 0].to_numpy(), 0.95, _SUBJECT_WORD)
    kept = {*used["term"].filter(chance >= least)}

    @cache
    def is_kept(word: str) -> bool:
        return not kept.isdisjoint(terms(word))

    def subject(text: str) -> str:
        return " ".join(filter(is_kept, re.findall(r"\w[\w+#]*", text)))

    distinct = worded["text"].unique()
    subjects = pl.col("text").replace(distinct, pl.Series([*map(subject, distinct)], dtype=pl.String))
    return rows.with_columns(subject=pl.when(is_worded).then(subjects).otherwise("text"))


def _joined(rows: pl.DataFrame) -> pl.DataFrame:
    """Join neighbouring clauses that are alike, since the model understands a whole answer better than its parts."""
    alike = ("person", "column", "field", "intent", "private")
    text = pl.col("text")
    starts = pl.any_horizontal(pl.col(alike).ne_missing(pl.col(alike).shift()))
    runs = rows.select(*alike, text, run=starts.cum_sum())
    if runs["run"].n_unique() == runs.height:  # As where there are only titles and departments.
        return runs
    return runs.group_by("run", maintain_order=True).agg(pl.col(alike).first(), text.str.join(" "))


def _by_phrases(rows: pl.DataFrame, phrases: Sequence[tuple[Intent, *tuple[str, ...]]], *columns: str) -> Array:
    if rows.is_empty():  # The patterns take long to compile.
        return np.zeros(0, np.int16)
    affirmed = rows.select(pl.col(columns).str.replace_all(_NEGATED, ""))
    found = np.zeros(rows.height, np.int16)
    for intent, *patterns in phrases:
        # ASCII word boundaries keep the regex engine on its fast path for texts with accents.
        pattern = rf"\b(?:{'|'.join(patterns)})(?:\b|$|\W)"
        pattern = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9]")
        has_phrase = affirmed.select(pl.any_horizontal(pl.all().str.contains(pattern))).to_series().to_numpy()
        found[has_phrase & (found & OPPOSITE.get(intent, Intent(0)).value == 0)] |= intent.value
    return found
