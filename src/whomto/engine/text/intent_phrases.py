"""The usual intents of people at an event, and the English phrases by which each is recognised."""

from enum import IntFlag, auto

from whomto.engine.text.answers import OFFERING, SEEKING


class Intent(IntFlag):
    RAISING = auto()
    INVESTING = auto()
    HIRING = auto()
    JOB_SEEKING = auto()
    BUYING = auto()
    SELLING = auto()
    MENTORING = auto()
    WANTING_A_MENTOR = auto()
    FOUNDING = auto()
    """A founder may well like to meet investors, even without saying so."""
    GUESSED = auto()
    """Added to an intent that no set phrase states, so that no reason gives it as a fact."""


_PAIRS = (
    (Intent.RAISING, Intent.INVESTING),
    (Intent.HIRING, Intent.JOB_SEEKING),
    (Intent.BUYING, Intent.SELLING),
    (Intent.MENTORING, Intent.WANTING_A_MENTOR),
)
OPPOSITE = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}


def _wants(things: str) -> str:
    verbs = rf"{SEEKING}|need(?:s|ing)?|want(?:s|ing)?|find(?:ing)?|meet(?:ing)?|intro(?:duction)?s? to|after|exploring"
    return rf"(?:{verbs})\b.{{0,45}}\b(?:{things})|(?:{things}) (?:wanted|needed|welcome)"


def _gives(things: str) -> str:
    return rf"(?:{OFFERING})\b.{{0,30}}\b(?:{things})"


_ROUND = r"(?:pre-? ?)?seed|series [a-e]|(?:angel|bridge|funding|first|next) round"
_CHEQUES = r"che(?:que|ck)s"
_POSTS = r"jobs?|roles?|positions?|internships?|gigs?|openings?|vacanc(?:y|ies)|placements?"
_STAFF = (
    r"(?:engineer|developer|dev|designer|scientist|analyst|marketer|manager|intern|phd student|post-?doc|sre)s?|"
    r"head of \w+|sales ?(?:reps?|lead|people|person)|cto|vp"
)
_END = r"$|[.,;:!?)]"
_I_AM = r"we're|we are|i'm|i am"

PHRASES: tuple[tuple[Intent, *tuple[str, ...]], ...] = (
    (
        Intent.RAISING,
        r"get\b.{0,40} funded|months of runway|^pitching|(?:the|funding) round (?:opens|closes|is open)",
        rf"(?:^|(?:{_I_AM}|currently|now|actively|be|start|to|mid)[ -])fund-?rais(?:ing|e)"
        rf"(?:{_END}| (?:for|to|in|at|our|an?|and|now|soon|this|next|round|later)\b)",
        rf"rais(?:e|ing)\b.{{0,25}}\b(?:{_ROUND}|round|money|capital|funds|funding|\d[\d.]* ?(?:m|k|million))",
        rf"(?:(?:clos|open|prepar|plann|start)(?:e|ing)?\b.{{0,20}}|our)"
        rf"\b ?(?:{_ROUND})(?: round|{_END}| (?:in|for|this))",
        rf"(?:^|(?:{_I_AM}|currently|now|soon|be) )raising(?:{_END}| (?:for|to|in|now|soon|this|next))",
    ),
    (
        Intent.INVESTING,
        r"venture arm|(?:partner|principal|associate) (?:at|in|with) .{0,30}\b(?:fund|vc|ventures)",
        r"your (?:\S+ ){0,3}deck",
        r"lead (?:\S+ ){1,2}rounds|(?:occasional|active|part-time|an|turned) angel(?:$|[.,;]| in)|pitch (?:me|us)",
        r"(?:i|we) (?:\w+ )?(?:invest|back|fund)|invest(?:ing|s) (?:in|at|across)|^backing|^(?:business )?angel",
        rf"(?:{SEEKING}|want)\b.{{0,60}}\b(?:invest|to back|to fund)(?: in|{_END})",
        rf"deal ?flow|(?:writ|sign|cut)\w+ .{{0,25}}{_CHEQUES}",
        rf"(?:first|angel|seed) {_CHEQUES}|(?:che\w+|ticket) sizes?",
        r"deploy\w* (?:\w+ )?(?:capital|fund)|(?:our|my) (?:\w+ )?(?:fund|portfolio companies)",
        rf"^(?:(?:{_I_AM}) )?(?:an? )?(?:(?:[\w-]*(?:seed|stage|tech)|angel|venture|active|impact|\w+ focused) )*"
        r"(?:investor|vc|(?:venture|seed|stage) fund|family office)"
        rf"(?:{_END}| (?:in|at|with|for|fund|firm|\w+ing|\w+ed))",
        rf"(?:{_I_AM}) an? (?:[\w-]+ ){{0,3}}(?:investor|vc)",
        _gives(rf"funding|capital|investment|money|{_CHEQUES}"),
    ),
    (Intent.RAISING, _wants(r"investors?|vcs?|angels?|funding|funds|capital|investment|backers?|financing")),
    (
        Intent.JOB_SEEKING,
        rf"(?:land|get|find) an? (?:\w+ )?(?:{_POSTS})|my contract (?:ends|runs out|expires)|exploring what's next",
        r"(?:^|(?:i'm|am|currently|actively|quietly) )(?:exploring|considering) (?:\w+ )?(?:opportunities|options)",
        r"affected by .{0,30}(?:layoffs?|cuts|restructuring)|(?:entry-level|graduate|permanent|full-time) post",
        rf"job offer|available for (?:\w+ )?(?:{_POSTS}|work)",
        r"available (?:immediately|to start)|change of scenery|what else is out there|notice period",
        r"job[ -]?(?:hunt|search|seek)\w*|on the (?:\w+ )?job market",
        r"(?:i'm|am|back) on the market|open[ -]?to[ -]?work",
        r"laid off|made redundant|between (?:jobs|roles)|for hire|hire me|get(?:ting)? hired|unemployed",
        r"my (?:next|first) (?:[\w-]+ ){0,2}(?:job|role|position|gig|challenge|employer|move)|career (?:move|change)",
        r"(?:chang|switch|leav|quit)\w* (?:my )?(?:current )?(?:jobs?|employers?|role|company)|my (?:cv|r[eé]sum[eé])",
        r"open (?:to|for) (?:\w+ )?(?:offers|opportunities)|(?:anyone|who's|who is|are you|you're|you are) hiring",
        r"your \w+ is hiring",
        rf"(?:{SEEKING}) (?:\w+ )?work(?:{_END}| in| as)|(?:{SEEKING}) (?:a )?new (?:opportunit\w+|challenges?)",
        _wants(r"(?:(?:that|who|which) (?:are|is)|companies|teams|startups) hiring|recruiters?|employers?|employment"),
    ),
    (
        Intent.HIRING,
        r"(?:seats|spots) to fill|come (?:and )?work (?:with|for) us|(?:welcome to|please) apply|short[ -]staffed",
        rf"(?:^|(?:{_I_AM}|is|now|also|currently|actively|always|and|be) )(?:hiring|recruiting)",
        r"(?:to|i|we) (?:hire|recruit)",
        rf"(?:have|has|got|\d|two|three|several) (?:\w+ ){{0,2}}(?:openings?|vacanc(?:y|ies))|(?:{_POSTS}) to fill",
        rf"open (?:\w+ )?(?:roles|positions?|headcount)|(?:{_POSTS}) (?:open|available)|to join us",
        r"join (?:our|my) (?:\w+ )?(?:team|lab|group)",
        r"(?:grow|expand|scal|staff|doubl|build)\w* (?:out |up )?(?:our|my|the) (?:[\w-]+ ){0,2}team",
        _gives(_POSTS),
        rf"(?:have|has|got) (?:{_POSTS}) (?:for|in)|need (?:more )?staff",
        _wants(r"talent|candidates|hires|employees|applicants"),
    ),
    (
        Intent.JOB_SEEKING,
        rf"(?:{_wants(_POSTS)})"
        rf"(?:{_END}| (?:in|as|at|with|on|where|for|after|from|starting|working|doing|or|and|that))",
        r"(?:looking for|seeking) a post-?doc(?:$|[.,;]| (?:in|after|from|starting))",
    ),
    (
        Intent.HIRING,
        rf"(?:looking for|seeking|searching for|need|find) (?:an?|\d+|two|three|\w+ior) (?:\S+ ){{0,3}}(?:{_STAFF})",
    ),
    (
        Intent.WANTING_A_MENTOR,
        r"show me the ropes|wish i had a mentor|mentor for me",
        r"be mentored|(?:to|could|can|would) (?:mentor|coach|guide) me",
        _wants(rf"mentors(?:{_END})|an? (?:\w+ )?(?:mentor|coach)"),
    ),
    (
        Intent.MENTORING,
        r"(?:to|i|can|also) (?:mentor|coach)|(?:enjoy|love|like|been|open to) (?:mentoring|coaching)",
        r"mentees?|as a mentor",
        r"^(?:mentoring|coaching|mentor) (?:to|for|\w+s|junior|young|early)",
        _gives(r"mentor(?:ing|ship)|coaching|career advice|guidance"),
    ),
    (Intent.WANTING_A_MENTOR, _wants(r"mentor(?:s|ing|ship)?|career advice|guidance")),
    (
        Intent.SELLING,
        r"^(?:account exec\w*|sales (?:rep|lead|director|manager)|business development)",
        r"(?:visit|by) (?:our )?(?:booth|stand)",
        rf"(?:i|we|to) sell|(?:^|(?:{_I_AM}) )selling|(?:book|get) a demo",
        _wants(r"customers|clients|buyers?|leads|pilots?|design partners?|distributors?|resellers?|early adopters"),
    ),
    (
        Intent.BUYING,
        rf"(?:i|we|{SEEKING}|(?:want|need|plan|budget)\w* to) (?:buy|purchase|procure)",
        r"^(?:buying|purchasing|procuring)",
        r"shopping (?:for|around)|in the market for|rf[pq]|^procurement (?:lead|manager)|up for renewal",
        r"(?:evaluat|compar|shortlist|select|choos|sourc)\w+ .{0,40}(?:vendors?|suppliers?|providers?)",
        _wants(r"vendors?|suppliers?|providers?"),
    ),
    (Intent.FOUNDING, r"^(?:i'm |i am )?(?:an? |the )?(?:\w+ )?(?:co-?)?found(?:er|ed)|(?:my|our) (?:\w+ )?start-?up"),
)
"""Patterns on text in lower case. One does not count if an earlier one gave the opposite intent."""

TITLES: tuple[tuple[Intent, *tuple[str, ...]], ...] = (
    (Intent.INVESTING, r"investor(?:$|[,&/ ]+[^r ]\w*)|angel|vc|venture (?:partner|capital\w*)|general partner"),
    (Intent.INVESTING, r"investment (?:manager|director|associate|analyst|partner|principal)"),
    (Intent.HIRING, r"recruit(?:er|ing|ment)|talent (?:acquisition|partner)|head of talent|sourcer"),
    (Intent.FOUNDING, r"(?:co-?)?founder"),
)
