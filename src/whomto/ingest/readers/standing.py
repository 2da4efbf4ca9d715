"""The words by which a sheet says that somebody takes part, has left, is not coming or has agreed."""

import polars as pl

from whomto.engine.graph.names import name_key
from whomto.ingest.readers.sheet import Sheet
from whomto.notes import counted, examples

# All patterns are for text as `name_key` gives it: in lower case, without accents or punctuation.
_YES = (
    r"yes|y|true|t|1|10|x|on|ok|okay|sure|checked|ticked|ja|wahr|oui|vrai|si|sim|of course|absolutely|definitely"
    r"|(i )?(agreed?|accept(ed)?|consent(ed)?|confirm)|granted|given|opt(ed)? in|count me in|include me|im in"
)
DECLINES = (
    r"no|n|false|f|0|00|off|nein|falsch|non|faux|nee|nao|nope|unchecked|unticked|not|never|sorry|regrets?|declined?"
    r"|(i )?(cant|cannot|wont|dont|do not|will not|am not|disagree)|unable|refused?|denied|opt(ed)? out"
)
_GONE = (
    r"withdr[ae]wn?|reject(ed)?|declined|denied|cancell?ed|refunded|void(ed)?|transferred|abandoned|expired|lapsed"
    r"|wait(ing)? ?list(ed)?|invited|visited|maybe|tentative|interested|(pending|awaiting) (approval|response)"
    r"|not (attending|coming|going|active|employed)|spam|survey preview"
    r"|inactive|terminated|term|left|leaver|former|resigned|separated|disabled|deactivated|deprovisioned|suspended"
    r"|archived|deleted|deceased|dismissed|discarded|exited|ended|offboarded|ex employee|alumni|alumnus|vacant"
    r"|zuruckgezogen|abgelehnt|abgemeldet|abgesagt|storniert|warteliste|inaktiv|ausgeschieden|ausgetreten"
    r"|(retir|rejet|refus|annul)ee?|inactif|inactiv[ao]|sortie?|baja|uit dienst|inactief"
    r"|(retirad|rechazad|rejeitad|cancelad|ritirat|rifiutat|annullat)[ao]"
)
_GONE_FROM_STAFF = r"\bretired\b|^(bot|guest|(single|multi) channel guest|t|i)$"
_HERE = (
    r"active|activated|enabled|current|employed|employee|hired|working|onboarding|probation(ary)?|notice|leave|loa"
    r"|maternity|paternity|secondment|industry|academi[ac]|graduate|undergraduate|scientist"
    r"|sabbatical|(full|part) ?time|ft|pt|fte|permanent|regular|temp(orary)?|fixed term|contract(or)?|contingent|casual"
    r"|seasonal|freelancer?|consultant|intern|trainee|apprentice|volunteer|exempt|salaried|hourly|remote|provisioned"
    r"|member|admin|owner|staff|faculty|student|phd|postdoc|professor|lecturer|researcher|retired|emeritus|guest"
    r"|speaker|organi[sz]er|host|sponsor|exhibitor|attendee|participant|vip|new|in person|online|virtual|ip address"
    r"|attend(ing|ed)?|going|coming|be there|registered|confirmed|approved|accepted|completed?|paid|unpaid|free|valid"
    r"|booked|issued|placed|checked (in|out)|pending|awaiting payment"
    r"|aktiv|actif|activ[ao]|attiv[ao]|ativ[ao]|actief|in dienst|elternzeit|abgeschlossen|bestatigt|angemeldet|zugesagt"
    r"|bezahlt|warten auf zahlung|ausstehend|unbezahlt"
    r"|(termin|complet|confirm|pay|impay)ee?|inscrite?|en attente|pendiente|pendente"
    r"|(completad|completat|complet|concluid|confirmad|confermat)[ao]|in attesa"
    r"|(esperando|espera del?|aguardando) (el )?pag(o|amento)"
)
_ACCEPTED = r"accept(ed)?|approved|confirmed|oral|poster|spotlight|published|in press|to appear|camera ready"
# These hold a word of refusal or leaving, and yet say nothing against taking part.
_HARMLESS = (
    r"^(not (specified|set|applicable|checked in|paid|yet paid)|non (exempt|paye+|member)|no pagad[ao]"
    r"|password expired|locked out"
    r"|(fixed|long|short) term.*|on leave.*|a|l)$"
)


def _keys(cells: pl.Series) -> pl.DataFrame:
    ticks = pl.col("cell").str.replace("^[\u2713\u2714\u2611\u2705]\ufe0f?", "yes ").str.replace_all("_", " ")
    return cells.drop_nulls().unique().to_frame("cell").with_columns(key=name_key(ticks))


def takes_part(cells: pl.Series, *, is_staff: bool = False) -> pl.Series:
    """Return true or false for each status, and null for an empty cell or an unknown word."""
    says = pl.col("key").str.contains
    answer = (
        pl.when(says(_HARMLESS))
        .then(True)
        .when(says(rf"^({DECLINES}|un)\b|\b({_GONE})\b") | (says(_GONE_FROM_STAFF) & is_staff))
        .then(False)
        .when(says(rf"^({_YES})\b|\b({_HERE})\b"))
        .then(True)
    )
    return _answers(cells, answer)


def is_accepted(decisions: pl.Series) -> pl.Series:
    """Return whether each submission is surely accepted, and null for an empty cell."""
    says = pl.col("key").str.contains
    is_doubtful = says(r"reject|declin|withdr|cancel|queue|\bnot?\b|probabl|maybe") | pl.col("cell").str.contains(r"\?")
    return _answers(decisions, says(rf"^({_YES})$|\b({_ACCEPTED})\b") & ~is_doubtful)


def agrees(cells: pl.Series, heading: str = "") -> pl.Series:
    """Return true or false for each answer to a yes-or-no question, and null for an empty cell or an unknown word."""
    says = pl.col("key").str.contains
    answer = (
        pl.when(says(rf"^({DECLINES})\b|\b(not|dont|withdrawn)\b"))
        .then(False)
        # A form may write a ticked box as the box's own text.
        .when(says(rf"^({_YES})\b|^i(d| would| am|m)? (like|want|happy)\b") | (pl.col("cell") == heading.strip()))
        .then(True)
    )
    return _answers(cells, answer)


def _answers(cells: pl.Series, answer: pl.Expr) -> pl.Series:
    known = _keys(cells).select("cell", answer=answer)
    return cells.replace_strict(known["cell"], known["answer"], default=None, return_dtype=pl.Boolean).cast(pl.Boolean)


def unknown_as_no(sheet: Sheet, heading: str, cells: pl.Series, answers: pl.Series, notes: list[str]) -> pl.Series:
    """Return the answers with false for each unknown word, and name those words in a note."""
    is_unknown = cells.is_not_null() & answers.is_null()
    if count := int(is_unknown.sum()):
        unknown = examples(cells.filter(is_unknown).str.slice(0, 40).unique(maintain_order=True), 5)
        notes.append(
            f"{sheet.name}: under {heading!r}, whomto does not know {unknown}, so that counts as no "
            f"({counted(count, 'row')}). If these people take part, write yes there."
        )
    return answers.set(is_unknown, False)


def note_withdrawn(sheet: Sheet, stands: pl.Series, notes: list[str]) -> None:
    if gone := int((~stands).sum()):
        notes.append(f"{sheet.name}: left out {counted(gone, 'registration')}: not coming, cancelled or only invited.")
