"""The words that headings are made of, and which of them name each column. `headings.py` applies them.

All words are in lower case, in the singular and without accents.
"""

from dataclasses import dataclass

SYNONYMS = {
    "name": "nom nombre nome naam namn navn nimi",
    "first": "given vor",
    "full": "completo complet vollstandiger",
    "research": "recherche forschung investigacion",
    "person": "pers teammate",
    "work unit": "bu",
    "hire date": "doj",
    "user principal name": "upn",
    "last": "family famille",
    "first name": "forename vorname prenom voornaam fornamn fornavn fname imie rufname",
    "last name": "surname nachname familienname apellido cognome achternaam sobrenome efternamn lname nazwisko",
    "email": "mail courriel correo",
    "address": "adresse adres addr direccion indirizzo electronico electronique",
    "id": "identifier identifiant uid guid uuid",
    "number": "no nr num nummer numero",
    "employee": "emp ee staff worker associate personnel colleague mitarbeiter medewerker empleado salarie",
    "employee number": "personalnummer personeelsnummer matricule matricola",
    "attendee": "participant registrant invitee guest delegate speaker respondent teilnehmer deelnemer",
    "manager": "mgr supervisor boss superior vorgesetzter vorgesetzte fuhrungskraft leidinggevende responsable jefe"
    " responsabile gestor",
    "department": "dept directorate abteilung departement departamento dipartimento afdeling reparto avdelning",
    "team": "squad tribe equipe equipo",
    "title": "titel titre",
    "job title": "designation occupation profession fonction funktion functie cargo puesto poste beruf qualifica"
    " stelle stellenbezeichnung berufsbezeichnung",
    "role": "rolle ruolo rol",
    "company": "employer firm firma unternehmen arbeitgeber entreprise societe empresa azienda bedrijf workplace"
    " startup agency",
    "organization": "organisation org organisatie organizacion organizzazione",
    "institution": "institute institut university school college etablissement einrichtung hochschule universitat"
    " universite universidad institucion",
    "country": "land pays pais paese",
    "topic": "theme thema themen tema subject keyword",
    "interest": "interested interessen interet interesse hobby hobbies",
    "skill": "expertise competency competencies competence specialty specialties speciality specialization"
    " specialism kenntnisse",
    "website": "homepage webpage webseite",
    "bio": "biography biografie biographie biografia intro introduction",
    "date": "datum fecha",
    "timestamp": "zeitstempel horodateur tijdstempel",
    "hire": "hired hiring join joined joining eintritt embauche entree ingreso assunzione commencement",
    "start": "started starting",
    "termination": "term exit leaving separation resignation departure offboarding austritt sortie baja relieving",
    "status": "statut estado stato etat",
    "registration": "registered anmelde anmeldung teilnahme inscription inscripcion booking attendance",
    "submit": "submitted submission completion recorded",
    "create": "created creation",
    "report": "reporting",
    "work": "working business geschaftlich dienstlich professionnel professionnelle corporate official",
    "consent": "einwilligung zustimmung consentement consentimiento consenso toestemming",
    "opt": "opted",
    "source": "src",
    "target": "dst destination",
    "latitude": "lat",
    "longitude": "lon lng long",
    "timezone": "tz zeitzone",
}
"""For each word or words that the rules use, others that mean the same."""

PHRASES = {
    "e email": "email",
    "report to": "manager",
    "web page": "website",
    "web site": "website",
    "home page": "website",
    "site web": "website",
    "time zone": "timezone",
    "time stamp": "timestamp",
    "marca temporal": "timestamp",
    "sur name": "last name",
    "opt in": "consent",
    "sign up": "registration",
    "tag line": "tagline",
    "team member": "employee",
    "employee member": "employee",
    "part of the work": "department",
    "people leader": "manager",
    "n 1": "manager",
    "name and last name": "name",
    "first und last name": "name",
}
"""Neighbouring words that mean one thing."""

FILLER = (
    "a an and any are at be by d de del der di do does du e enter for from g here i if in is la le list me my of on or"
    " our please provide s select that the there this to us vos votre we what which who with would you your ihr ihre"
    " dein deine tu su current currently main primary optional required full complete legal q"
)
"""Words that change nothing."""

OWNERS = "employee attendee person user member contact ticket profile holder"
"""Words for the person whom a row is about. In a list of people they change nothing either."""

OTHER_THINGS = (
    "buyer purchaser order billing owner assistant mentor mentee buddy partner sponsor referrer inviter creator host"
    " event session talk paper proposal project product course room venue phone mobile size count many how why when"
    " year level type head lead previous former old favorite favourite secondary alternate alternative other middle"
    " maiden nick hr approver photo picture logo linkedin twitter recipient sender"
)
"""Words that turn a heading into something else: "Company size" is no company, and "Buyer name" is not the name."""

SENSITIVE = (
    r"\b(birth|dob\b|age\b|gender|sex|pronoun|race|racial|ethnic|religio|faith|caste|politic|union|marital|spouse|child"
    r"|pregnan|smok|vaccin|disabilit|accessib|special (need|requ|assist)|accommodation|health|medic|allerg|diet|food"
    r"|meal|blood"
    r"|sick|veteran|citizen|origin\b|visa|passport|immigra|ssn|social security|national|tax|bank|iban|salary"
    r"|wage|pay\b|compensation|bonus|performance|rating|disciplinary|criminal|password|secret|token|emergency|kin\b"
    r"|conflict|privat(e|\b)|confidential|reason|ip address|geburt|gehalt|geschlecht|naissance|salaire|nacimiento)"
)
"""A heading with such a word is never guessed to be a column, and its values are not shown."""

OTHER_PURPOSES = (
    r"\b(photo|video|film|record|marketing|newsletter|mailing|promot|sms|cookie|sponsor|minor|parental|conduct|update"
    r"|date\b|timestamp|email (consent|opt)|opt out of email)"
)
"""A consent to one of these is not the consent to take part."""

TAKING_PART = (
    r"\b(match ?making|whomto|matched|matching|paired|introduc\w+|networking|take part|participate"
    r"|hire (the|this|our|next)\b.*\b(round|roulette|programme|program|scheme)"
    r"|(share|show|list)\b.*\b(attendee|employee|directory))\b"
)
AGREEING = r"\b(agree|happy|willing|may we|can we|(like|want) to|permission|(include|exclude|remove|hide|add) me|ok)\b"

OWN_WORDS = {
    "seeks": r"\b(looking (for|to)|look for|seek(s|ing)?|searching for|hop(e|es|ing)|ich suche"
    r"|(your|my|networking|event|mentoring) (main )?(goals?|objectives?)|brings you|why .*\b(attending|coming|joining"
    r"|hire)"
    r"|want from|expect from"
    r"|(like|want|wants|love|wish) to (meet|learn|get|find|connect|gain|achieve|develop|improve)|who .*\bmeet"
    r"|(need|want|like|use) (some )?(help|advice|support)|help (do|would) you|interest in (meeting|learning))\b"
    r"|^(needs?|asks?|wants?|goals?|objectives?|help (needed|wanted))$",
    "offers": r"\b((you|i|can|to|we) (offer|offering)|(can|could|happy to|willing to|able to) (you |i )?(help|teach"
    r"|share|give|mentor"
    r"|contribute|bring|advise)|help others|ask (me|you) about|ich biete)\b|^(gives?|offer(s|ing|ings)?)$",
    "about": r"\b(bio|about (me|you|yourself)$|yourself|work on|what (do )?you do|you building|current project"
    r"|your (research|work) about|tagline|headline|pitch|uber mich"
    r"|(describe|summari[sz]e|about|summary of|description of) your (current )?(work|research|project|role|job"
    r"|background|startup|company)|(research|work|profile) (summary|description|statement))\b"
    r"|^(about|description|summary|background)$",
}
"""Questions that people answer in their own words. A heading that asks several of them is `about`."""


@dataclass(frozen=True)
class Rule:
    """How one column is recognised."""

    phrases: str
    """Sets of words, best first, parted by `|`. A heading needs all words of one. After `?`, the values must fit."""
    values: str = "any"
    """What the values look like, as named in `values.py`."""
    also: str = ""
    """Further words that the heading may have."""
    is_open: bool = False
    """Whether the heading may have unknown words too, as "Hiring department" has. The values must then fit."""


_PERSON = "person id|user id|employee id|employee number|attendee id|user|member|member id|employee|attendee|email|name"
_WHEN = "create|create date|timestamp|date time|date|time"

_OF_A_SUBMISSION = "session talk paper proposal submit abstract final review status"

LIST_RULES = {
    "id": Rule(
        "id|person id|user id|employee id|employee number|attendee id|attendee number|worker id|member id|member number"
        "|person number|employee code|registration id|?person|?employee|?node",
        "ids",
        also="unique",
    ),
    "number": Rule("employee number|employee id|position id|position number"),
    "name": Rule(
        "full name|name|first last name|display name|?preferred name|?employee|?attendee|?person|?member|?label|?who"
        "|?user name|?user|?contact|?call you",
        "names",
        also="real should",
        is_open=True,
    ),
    "first_name": Rule("first name|?first", "labels", also="preferred recipient"),
    "last_name": Rule("last name|?last", "labels", also="preferred recipient"),
    "email": Rule(
        "work email|attendee email|ticket email|email|user principal name|?user name|?login",
        "emails",
        also="address id company institution recipient preferred",
        is_open=True,
    ),
    "manager_id": Rule(
        "manager employee id|manager eid|manager id|manager employee number|manager number|manager code|parent id"
        "|manager position id|manager position number|?pid",
        "references",
        also="line direct report immediate",
    ),
    "manager_email": Rule("manager email", "references", also="line direct report immediate address work"),
    "manager_name": Rule("manager name|manager", "references", also="line direct report immediate display"),
    "manager_first_name": Rule("manager first name", "references", also="line direct"),
    "manager_last_name": Rule("manager last name", "references", also="line direct"),
    "department": Rule(
        "department|team|division|supervisory organization|work unit|organization unit|organizational unit|?unit"
        "|research group|?function|?bereich|?faculty|?section|?area|?practice|?lab|?service|?group|?cost center"
        "|?cost centre|?ou",
        "labels",
        also="name description home work belong part company organization functional",
        is_open=True,
    ),
    "title": Rule(
        "job title|work title|position title|position|title|job role|role|job function|?job|?post|?career stage",
        "titles",
        also="name description detail work company organization institution team",
        is_open=True,
    ),
    "affiliation": Rule(
        "affiliation|institution|company|organization|?where work|?who work for|?where study|?account name",
        "labels",
        also="name work home belong represent affiliated department study",
        is_open=True,
    ),
    "topics": Rule(
        "topic|interest|skill|research area|research field|research focus|focus area|field study|?field|?talk about"
        "|?discuss|?tag|?technology|?technologies",
        "texts",
        also="research area field talk about discuss like work professional personal key top",
        is_open=True,
    ),
    "country": Rule("country", "labels", also="code region name residence live home work based location office"),
    "timezone": Rule("timezone", "labels", also="name"),
    "latitude": Rule("latitude"),
    "longitude": Rule("longitude"),
    "homepage": Rule("website|url|?blog|?portfolio|?web", "urls", also="personal address link academic research"),
    "joined_at": Rule(
        "hire date|hire|start date|employment date|?start|?first day|?since|?entry date",
        "dates",
        also="employment original latest most recent company work contract",
    ),
    "left_at": Rule(
        "termination date|last day|last date|left at|left date|?left|?end date|?end|?leave date",
        "dates",
        also="employment work contract job",
    ),
    "terminated": Rule(
        "terminated|?inactive|?archived|?deleted|?suspended|?deactivated|?account disabled|?leaver|?left|?cancelled"
        "|?canceled|?void|?voided|?refunded|?withdrawn|?vacant",
        "flags or dates",
        also="account date company has",
    ),
    "active": Rule("active|enabled|active status|?employed", "states", also="account flag inactive"),
    "status": Rule(
        "employment status|status|?state",
        "statuses",
        also="account position job work assignment lifecycle payment void invitation invite",
        is_open=True,
    ),
    "registration": Rule(
        "registration status|registration state|rsvp|attending|approval status|attendee status|ticket status"
        "|?order status|?attend|?coming|?going|?registration|?participation|?can make it|?response",
        "states",
        also="status will able event response",
    ),
    "decision": Rule(
        "?decision|?acceptance|?session status|?talk status|?paper status|?proposal status|?submit status",
        "decisions",
        also=_OF_A_SUBMISSION,
    ),
    "submitted_at": Rule(
        "timestamp|submit date|submit time|submit|response date|registration date|registration time",
        "dates",
        also="last utc gmt",
    ),
}
"""Staff lists and attendee lists take the same columns. Consent and people's own words have patterns, above."""

TABLE_RULES = {
    "follows": {
        "source": Rule(
            "source|follower|from|node 1|person 1|user 1|person a|ego", also="id node user person name number"
        ),
        "target": Rule(
            "target|followee|followed|following|to|node 2|person 2|user 2|person b|alter",
            also="id node user person name number",
        ),
        "created_at": Rule(f"{_WHEN}|followed at|since"),
        "weight": Rule("weight|?strength", "numbers"),
        "direction": Rule("?direction|?type", "directions"),
    },
    "messages": {
        "source": Rule("source|sender|from", also="id"),
        "target": Rule("target|recipient|receiver|to", also="id"),
        "created_at": Rule(f"{_WHEN}|sent"),
        "public": Rule("public"),
    },
    "memberships": {
        "person": Rule(f"person|{_PERSON}"),
        "group": Rule("group|group name|group id|team|channel"),
        "joined_at": Rule(f"hire|hire date|since|{_WHEN}"),
        "sensitive": Rule("sensitive"),
    },
    "posts": {
        "id": Rule("id|post id"),
        "author": Rule("author|author id"),
        "conversation": Rule("conversation|thread", also="id"),
        "created_at": Rule(f"{_WHEN}|posted"),
        "likes": Rule("like|like count"),
    },
    "facts": {
        "person": Rule(f"person|{_PERSON}"),
        "relation": Rule("relation"),
        "entity": Rule("entity"),
        "entity_type": Rule("entity type"),
        "year": Rule("year|start year"),
        "end_year": Rule("end year"),
        "source": Rule("source"),
        "evidence": Rule("evidence"),
    },
    "papers": {
        "id": Rule("id|paper id|doi"),
        "title": Rule("title", also="paper article document"),
        "abstract": Rule("abstract", also="note"),
        "venue": Rule("venue|journal|conference|book title|source title|publication title"),
        "year": Rule("year|publication year"),
        "authors": Rule("author|author id|author name"),
        "decision": Rule("?decision|?acceptance|?status|?state|?outcome|?result", "decisions", also=_OF_A_SUBMISSION),
    },
    "bookmarks": {
        "person": Rule(f"person|{_PERSON}"),
        "paper": Rule("paper|paper id"),
        "created_at": Rule(_WHEN),
    },
    "feedback": {
        "person": Rule(f"person|{_PERSON}"),
        "candidate": Rule("candidate|candidate id"),
        "verdict": Rule("verdict"),
        "comment": Rule("comment|note"),
        "created_at": Rule(_WHEN),
    },
}
"""The rules of the other tables."""
