"""People's free-text answers, split into clauses that each say one thing."""

from enum import IntEnum

import polars as pl

from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.network import Network


class Field(IntEnum):
    """Where a passage of text comes from."""

    ABOUT = 0
    SEEKS = 1
    OFFERS = 2
    TITLE = 3
    DEPARTMENT = 4
    TOPIC = 5
    PAPER = 6
    GROUP = 7
    FACT = 8


ANSWERS = ("about", "seeks", "offers")

SEEKING = (
    r"look(?:ing)? (?:for|to)|(?:look ?out|hunt) for|seek(?:ing|s)?|search(?:ing)? for|in search of|hunting for|"
    r"hop(?:e|ing) to|here (?:to|for)|(?:would|['\u2019]d) (?:love|like|welcome)|(?:keen|eager|trying) to find|"
    r"(?:keen|eager) to meet|want(?:s|ing)? to (?:meet|find|talk|hear|learn)|"
    r"interested in (?:meeting|finding|talking|hearing)|(?:i|we) (?:need|want)|in need of|could use|open to|"
    r"in the market for"
)
OFFERING = (
    r"(?:i|we) (?:can )?offer|offering|(?:can|could) (?:help|offer|share|advise|teach|give)|ask me about|"
    r"(?:happy|glad|willing|available) to (?:help|share|advise|mentor|coach|teach|give|offer)"
)
SEEKING_ABROAD = (
    r"(?:^|\W)(?:^suche |(?:ich|wir) suchen?|suche (?:ich|ein|nach|neue)|auf (?:der )?\w*suche|offen für|möchte|"
    r"ausschau|cherche|je recherche|recherche une? |la recherche d|ouverte? (?:à|aux)|j'aimerais|souhaite|envie de|"
    r"busc[oa] |buscando|en búsqueda|abiert[oa] a|quiero|gustaría|procur(?:o|a de|ando) |abert[oa] a|quero|gostaria|"
    r"cerc(?:o|ando) |in cerca|alla ricerca|apert[oa] a|vorrei|ik zoek|op zoek|open voor|s[öø][kg]er|letar |szukam|"
    r"poszukuj|hledám|etsin|ar\wyorum|keresek|ищу|в поиске|шукаю|ψάχνω|أبحث|מחפש)|探して|寻找|尋找|在找|想找|찾고"
)
"""How a wish is worded in other languages. whomto does not understand what is wished for there."""
_OPENING = r"(?:(?:and|but|so|now|also|currently|actively|mainly|i|we|am|are|i['\u2019]?m|we['\u2019]?re) )*"
_END_OF_CLAUSE = r"((?:\w{3}|\b[\p{Lu}\d]+[a-z]?|\))[.!?]+ |; | [-\u2013|]+ |\u2014)"
_NEW_CLAUSE = rf"(?i)(,| and| but) ({_OPENING}(?:{SEEKING}|{OFFERING}|hiring|recruiting|(?:fund)?raising|need)\b)"
_LONGEST_ANSWER, _MOST_CLAUSES = 2000, 30


def has_answers(network: Network) -> bool:
    return any(column.count() for column in network.answers)


def has_text(network: Network) -> bool:
    """Return whether there is more to read than names of things, such as job titles and groups."""
    if has_answers(network):
        return True
    if network["authorships"].height and any(network["papers"][part].count() for part in ("title", "abstract")):
        return True
    entity = network["facts"]["node"].to_numpy() - network.size - network["papers"].height
    return bool((network["entities"]["kind"].to_numpy()[entity[entity >= 0]] == EntityKind.TOPIC).any())


def clauses(network: Network) -> pl.DataFrame:
    """Return person, column, field and text for each clause of each member's answers, in their order.

    `column` is the answer's `Field`. In `field`, a clause of `about` such as "looking for X" counts as SEEKS.
    """
    text = pl.col("text")
    people = network.answers.with_columns(person=pl.int_range(pl.len(), dtype=pl.Int32)).filter(
        network.people["member"]
    )
    answers = pl.concat(
        people.select("person", column=pl.lit(Field[name.upper()].value, pl.Int8), text=name) for name in ANSWERS
    )
    parts = (
        text.str.slice(0, _LONGEST_ANSWER)
        .str.strip_chars()
        .str.replace_all(r"(\w)[^\S\n]*\n", "${1}; ")
        .str.replace_all(r"\s+", " ")
        .str.replace_all(_END_OF_CLAUSE, "${1}\n")
        .str.replace_all(_NEW_CLAUSE, "${1}\n${2}")
        .str.replace_all(rf"(?i)(,| und| et| y| e| en)({SEEKING_ABROAD}| suche )", "${1}\n${2}")
        .str.split("\n")
        .list.head(_MOST_CLAUSES)
    )
    rows = answers.drop_nulls().with_columns(parts).explode("text").with_columns(text.str.strip_chars())
    field = (
        pl.when(text.str.contains(rf"(?i)^{_OPENING}(?:{OFFERING})\b"))
        .then(Field.OFFERS.value)
        .when(text.str.contains(rf"(?i)^{_OPENING}(?:{SEEKING}|need)\b"))
        .then(Field.SEEKS.value)
        .otherwise("column")
    )
    rows = rows.filter(text.str.contains(r"\w")).with_columns(field=field.cast(pl.Int8))
    return rows.sort("person", "column", maintain_order=True)
