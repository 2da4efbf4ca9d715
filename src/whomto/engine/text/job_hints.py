"""Words that may give a job search away. Hiding too much from colleagues is the smaller fault."""

import polars as pl

from whomto.engine.text.answers import SEEKING_ABROAD
from whomto.errors import InputError

HINT = (
    r"\b(?:jobs?|roles?|positions?|posts?|careers?|cv|r[eé]sum[eé]|interview\w*|employ\w+|opportunit\w+|hir(?:e|ed|ing)|"
    r"recruit\w*|referrals?|salary|relocat\w*|internships?|openings?|next|new|move|change|future|leav\w+|quit\w*|"
    r"elsewhere|somewhere|work(?:ing)? (?:for|at)|join\w*)\b"
)
"""A wish with one of these words is never taken for a mere interest in a subject."""

_IN_ENGLISH = (
    r"(?:want|hop|plan|ready|keen|think)\w* (?:to|of|about) (?:mov|switch|leav|join|quit|relocat)|resign|poached|"
    r"(?:i'm|am|be) (?:leaving|quitting)|(?:my|in) notice|jump ship|to move on|options open|my next (?:step|chapter)|"
    r"interviewing (?:with|at|elsewhere)|(?:new|next|another) (?:job|employer|adventure|firm)|testing the market|"
    r"(?:for|to) (?:a |the )?(?:new|next|fresh) (?:challenge|role|position|opportunit)|"
    r"available (?:from|as of|starting)|(?:recruiters|headhunters|offers) (?:are )?welcome"
)
_IN_OTHER_LANGUAGES = (
    r"(?:job|stellen|arbeits?)such|bewerbe |(?:ge)?kündig[te]|wechsel(?:willig|bereit|n)|(?:um|neu ?)orientier|"
    r"(?:job|arbeitgeber)wechsel|neue\w* (?:stelle|job|arbeitgeber|herausforderung|aufgabe|position)|"
    r"etwas neues|festanstellung|verfügbar|emploi|un (?:poste|cdi)|nouve\w+ (?:poste|défi|opportunit|challenge)|"
    r"écoute d|en veille|démission|reconversion|dispon[ií](?:ble|bile|vel) (?:à|a |dès|desde|para|pour|per|i[mn]m)|"
    r"empleo|emprego|desempl?e|desempreg|recoloca|(?:cambi\w+|mudar|dejar) (?:de |mi )?(?:trab|lavoro|empresa|azienda)|"
    r"n(?:ue|uo|o)v[aeo]s? (?:trab|lavoro|reto|desaf|opp?ortuni|sfid|posi)|nieuwe (?:baan|uitdaging|functie|werkgever)|"
    r"sollicite|werkzoek|beschikbaar|nytt? job|now\w+ (?:prac|wyzwa)|zmian\w+ pracy|"
    r"(?:нов|смен|предложени)\w+ (?:\w )?работ|beruflich\w* (?:veränder|neu|weiter)"
)
_WITHOUT_SPACES = "転職|求職|就活|求职|跳槽|[找换]工作|工作机会|이직|구직"
PLAN = rf"(?:^|\W)(?:{_IN_ENGLISH}|{_IN_OTHER_LANGUAGES})|{SEEKING_ABROAD}|{_WITHOUT_SPACES}"
"""It may be a job search in whichever answer it stands."""

RESTLESS = (
    r"\b(?:head-?hunt|greener pasture|out there\b|career-?wise|job (?:offer|board|market)|offers? from|had enough|"
    r"fed up|sen[dt]\w* (?:\w+ ){0,3}applications|(?:appl|interview|practi[cs])\w+ (?:for|at|to) (?:other|interviews)|"
    r"(?:know|hear) of (?:\w+ ){1,3}(?:vacanc|opening|job|role|position)|(?:casually|passively|quietly|discreetly) "
    r"(?:look|open|explor|brows|search)|who (?:else )?(?:could use|needs) an? |my linkedin|"
    r"refer me|my portfolio a?round)"
)
"""Said to colleagues, it hints at a wish to leave."""

OF_A_SEARCH = r"\b(?:interviews|recruiters|offers|roles?|applications|other (?:compan|firm|employer)\w+)\b"
"""These also name people's work, so they only lower the chance from which a clause counts as a hint."""

INTEREST = (
    r"\b(?:help|advice|tips|feedback|ideas|learn\w*|collaborat\w+|co-?authors?|discuss\w*|notes|expert\w*|peers|"
    r"(?:talk|chat|hear)\w* about|(?:people|others|anyone|anybody|someone|somebody) (?:who|working|using|interested))\b"
)
"""A wish with one of these asks for knowledge, or for company in a subject."""

_IN_A_LABEL = (
    r"(?i)#?\b(?:(?:currently|actively|now) )?(?:open ?to ?work|on the (?:\w+ )?job market|job[ -]?seeker|"
    r"(?:open (?:to|for)|looking for|seeking|available for) (?:[\w-]+ ){0,4}?"
    r"(?:jobs?|roles?|positions?|opportunit(?:y|ies)|offers|work|employment|challenges?|internships?))\b[^|,;()•·\n]*"
)


def _job_search_in(label: pl.Expr) -> pl.Expr:
    """Return the part of a title or a list of topics that states a job search, or null."""
    return label.str.extract(_IN_A_LABEL, 0).str.strip_chars("# ")


def refuse_job_search(label: str, where: str) -> None:
    if stated := pl.select(_job_search_in(pl.lit(label))).item():
        raise InputError(
            f"Your colleagues see your {where}. Write '{stated}' under what you are looking for, where it is hidden "
            "from them."
        )


def with_job_search_in_seeks(people: pl.DataFrame) -> pl.DataFrame:
    """Move a job search from `title` and `topics`, which everybody sees, to `seeks`, where it can be hidden."""
    for column in map(pl.col, ("title", "topics")):
        stated = _job_search_in(column)
        rest = column.str.replace_all(rf"[ |,;•·/\u2013\u2014-]*(?:\({_IN_A_LABEL}\)|{_IN_A_LABEL})", "")
        rest = rest.str.strip_chars(" |,;•·/\u2013\u2014-").replace("", None)
        seeks = pl.concat_str("seeks", stated, separator="\n", ignore_nulls=True)
        people = people.with_columns(
            pl.when(stated.is_null()).then(column).otherwise(rest),
            pl.when(stated.is_null()).then("seeks").otherwise(seeks),
        )
    return people
