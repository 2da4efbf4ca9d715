"""Each distinct text of a network, once: the counts of its words, and its vector from the text model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr
from whomto.engine.kernels.dense import Vectors
from whomto.engine.text.answers import Field, clauses
from whomto.engine.text.colleagues import is_an_event
from whomto.engine.text.intent_model import IntentModel
from whomto.engine.text.intents import with_intents
from whomto.engine.text.words import learn_abbreviations, says_something, spelled_out, terms

_MOST_PAPERS = 50_000  # Older papers than these are compared by their words alone, which bounds a first build.
_EMBEDDED_CHARACTERS = 400
_PRIOR_TEXTS = 20  # The mean of a few texts is one of their subjects, so it is shrunk towards 0.
_BLOCK = 8192


class Strings(NamedTuple):
    """Texts as arrays, so that a build can store them."""

    utf8: Array
    bounds: Array

    @classmethod
    def of(cls, texts: pl.Series) -> "Strings":
        data = np.frombuffer(bytearray("".join(texts).encode()), np.uint8)
        return cls(data, np.append(0, np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64)))

    def at(self, row: int) -> str:
        return self.utf8[self.bounds[row] : self.bounds[row + 1]].tobytes().decode()


class OwnPassages(NamedTuple):
    """The clauses of members' answers, their titles and their departments, sorted by person."""

    person: Array
    field: Array
    column: Array
    """The `Field` under which it was written. A wish under ABOUT has the `field` SEEKS."""
    intent: Array
    """The flags of `Intent`."""
    private: Array
    """Whether it may give a job search away."""
    text: Array
    subject: Array
    """The words of the text that name a subject. Like `text`, a row of the corpus or -1."""
    as_written: Strings


class Corpus(NamedTuple):
    terms: Array
    """Sorted, in UTF-8."""
    counts: Csr
    """How often each text has each term."""
    vectors: Vectors
    """They have no dimensions if there was no model."""
    centres: Array
    """For each kind of text, the mean that was taken off its vectors."""
    kind: Array
    """Each text's row of `centres`."""
    model: str
    """Its name, or ""."""
    abbreviations: Array
    """A row for each, with its long form."""
    own: OwnPassages
    of_paper: Array
    """The text of each paper, or -1. Entities and groups have the same."""
    of_entity: Array
    of_group: Array


def corpus(network: Network) -> Corpus:
    """An earlier time shares the corpus of the present, and uses only the texts that existed then."""
    return _corpus(network.present or network)


@view
def _corpus(network: Network) -> Corpus:
    answers, papers, entities = clauses(network), network["papers"], network["entities"]
    paper_texts = papers.select(pl.concat_str("title", "abstract", separator=". ", ignore_nulls=True)).to_series()
    abbreviations = learn_abbreviations(pl.concat([answers["text"], paper_texts, entities["name"]]).drop_nulls())
    has_topics = (entities["kind"] == EntityKind.TOPIC).any()
    needs_model = answers.height or has_topics or paper_texts.str.len_bytes().sum()
    texts = _Texts(network, abbreviations, bool(needs_model))

    is_recent = papers["year"].fill_null(0).rank("ordinal", descending=True) <= _MOST_PAPERS
    of_paper = texts.add(paper_texts, is_recent)
    is_subject = entities["kind"].is_in([EntityKind.TOPIC, EntityKind.PAPER, EntityKind.OTHER])
    of_entity = texts.add(
        entities.select(pl.when(pl.col("kind") != EntityKind.PERSON).then("name"))["name"], is_subject
    )
    of_group = texts.add(network["groups"]["name"])
    own = _own_words(network, answers, texts)
    defined = np.array([*abbreviations.items()], np.str_)
    (words, counts), (vectors, centres, kind) = texts.counted(), texts.vectors()
    return Corpus(words, counts, vectors, centres, kind, texts.model or "", defined, own, of_paper, of_entity, of_group)


def _own_words(network: Network, answers: pl.DataFrame, texts: "_Texts") -> OwnPassages:
    people = network.people.with_columns(person=pl.int_range(pl.len(), dtype=pl.Int32)).filter("member")
    roles = pl.concat(
        people.select("person", field=pl.lit(field.value, pl.Int8), text=field.name.lower()).drop_nulls()
        for field in (Field.TITLE, Field.DEPARTMENT)
    )
    rows = pl.concat([answers, roles.with_columns(column="field")], how="diagonal")
    model = IntentModel(texts.model or "", texts.embed)
    is_one_firm = network.has("department") or not is_an_event(network)
    rows = with_intents(rows.sort("person", maintain_order=True), people, model, is_one_firm=is_one_firm)
    is_answer = (rows["field"] < Field.TITLE).to_numpy()
    numbers = np.empty((2, rows.height), np.int32)
    for part in (is_answer, ~is_answer):
        both = pl.concat([rows["text"].filter(part), rows["subject"].filter(part)])
        numbers[:, part] = texts.add(both).reshape(2, -1)
    person, field, column, intent, private = (rows[name].to_numpy(writable=True) for name in OwnPassages._fields[:5])
    return OwnPassages(person, field, column, intent, private, numbers[0], numbers[1], Strings.of(rows["text"]))


class _Texts:
    """Numbers texts as they are added, kind by kind."""

    def __init__(self, network: Network, abbreviations: dict[str, str], needs_model: bool) -> None:
        self._abbreviations, self._embedder = abbreviations, network.embedder
        self.model = self._embedder.model() if self._embedder and needs_model else None
        self._texts: list[str] = []
        self._vectors: list[Vectors] = []
        self._centres: list[Array] = []

    def embed(self, texts: Sequence[str]) -> Array:
        if not (self._embedder and self.model):
            return np.zeros((len(texts), 0), np.float32)
        return self._embedder.vectors([spelled_out(text, self._abbreviations)[:_EMBEDDED_CHARACTERS] for text in texts])

    def add(self, texts: pl.Series, embedded: pl.Series | None = None) -> Array:
        """Return the number of each text of one kind, or -1 if it says nothing. Only the `embedded` get a vector.

        The mean of the kind's vectors is taken off, since it holds what they all share: their style and broad field.
        """
        distinct = pl.Series([*filter(says_something, texts.drop_nulls().unique().sort())], dtype=pl.String)
        wanted = distinct.is_in((texts if embedded is None else texts.filter(embedded)).implode()).arg_true()
        raw = self.embed(distinct.gather(wanted).to_list())
        centre = raw.sum(axis=0, dtype=np.float32) / (len(raw) + _PRIOR_TEXTS)
        vectors = Vectors.zeros(len(distinct), raw.shape[1])
        for start in range(0, len(raw), _BLOCK):
            rows = wanted[start : start + _BLOCK].to_numpy()
            vectors.codes[rows], vectors.scale[rows] = Vectors.of(raw[start : start + _BLOCK] - centre)
        numbers = pl.int_range(len(distinct), eager=True) + len(self._texts)
        self._texts += [spelled_out(text, self._abbreviations) for text in distinct]
        self._vectors.append(vectors)
        self._centres.append(centre)
        return texts.replace_strict(distinct, numbers, default=-1).fill_null(-1).cast(pl.Int32).to_numpy(writable=True)

    def vectors(self) -> tuple[Vectors, Array, Array]:
        """Return the vectors, the centre of each kind, and each text's kind."""
        kind = np.repeat(np.arange(len(self._vectors), dtype=np.int32), [len(part.scale) for part in self._vectors])
        return Vectors(*map(np.concatenate, zip(*self._vectors, strict=True))), np.stack(self._centres), kind

    def counted(self) -> tuple[Array, Csr]:
        """Return the sorted terms, and how often each text has each."""
        of_texts = [terms(text) for text in self._texts]
        found = pl.Series([term for some in of_texts for term in some], dtype=pl.String)
        text = [number for number, some in enumerate(of_texts) for _ in some]
        counts = Csr.of(text, found.rank("dense").to_numpy() - 1, len(of_texts))
        return np.array([term.encode() for term in found.unique().sort()], np.bytes_), counts
