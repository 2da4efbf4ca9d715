"""What a member can do, as JSON. Whose list or data it is comes from the token or session, never from the request."""

from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from whomto.engine.candidates.query import Goal
from whomto.engine.explain.why import Explanation
from whomto.engine.graph.people import Person
from whomto.members.finding import Found
from whomto.members.member import Card, Fact, Filters, Member, OwnWords, Profile
from whomto.web.pacing import change_status, count_edit
from whomto.web.routes import Me, Page, Strict, list_page, router

people = router("member", "/api", tag="People to meet")
mine = router("member", "/api/me", tag="My data")

Attribute = Literal["department", "country", "institution"]


class ListQuery(Strict):
    k: int = Field(10, ge=1, le=100)
    """The length of the list."""
    goal: Goal = "connect"
    """connect: the likeliest links. discover: people whom you would not meet anyway."""
    include_known: bool = False
    """Keep those whom you are linked to or know."""
    same: list[Attribute] = Field([])
    """What others must share with you."""
    other: list[Attribute] = Field([])
    """What others must not share with you."""
    group: str | None = None
    """Only members of this group of yours."""
    weights: list[str] = Field([], max_length=4)
    """Rank by your own weights for academic, social, interest and distance, each written like academic=2."""
    subject: str | None = Field(None, max_length=200)
    """Only people who know about this."""


class Suggestions(Strict):
    suggestions: list[Card]
    """The best comes first."""
    advice: str | None
    """Why the list is empty, if it is."""


class Answer(Strict):
    verdict: Literal["knows", "interested", "not-interested", "clear"] | None = None
    """Left out, it stays as it is."""
    comment: str | None = None
    """Left out, it stays as it is. An empty one deletes it."""
    share_address: bool = False
    """With `interested`: they may see your address once it is mutual. A colleague's work address needs no agreement."""


class Myself(Strict):
    person: Person
    email: str | None
    status: Literal["in", "paused", "out", "undecided"]


class NewStatus(Strict):
    status: Literal["in", "paused", "out"]


class NewWords(Strict):
    about: str | None = None
    """What you work on. Like the others, it stays as it is if it is left out, and an empty one clears it."""
    seeks: str | None = None
    offers: str | None = None
    title: str | None = None
    topics: list[str] | None = None


class NamedFact(Strict):
    relation: str
    entity: str


class WhichFact(NamedFact):
    id: str | None = None
    """Which one, if you have several with this entity."""


class NewFact(NamedFact):
    year: int | None = None
    end_year: int | None = None


class Correction(NewFact, WhichFact):
    to: str
    """The right entity."""


@people.get("/recommend")
async def recommend(request: Request, me: Me, query: Annotated[ListQuery, Query()]) -> Suggestions:
    """Whom you should meet, and why."""
    options: Any = query.model_dump()
    cards = (await list_page(request, me, options)).cards
    return Suggestions(suggestions=cards, advice=None if cards else await run_in_threadpool(me.advice, **options))


@people.get("/filters")
def filters(me: Me) -> Filters:
    """The values of `same`, `other` and `group` that can narrow your list."""
    return me.filters()


@people.get("/known")
def known(me: Me) -> list[Card]:
    """Those whom you are linked to, or have said that you know."""
    return me.known()


@people.get("/search")
def search(
    me: Me,
    response: Response,
    q: Annotated[str, Query(max_length=200, description="A name or a part of one, a subject, or a question.")],
    page: Page = 1,
) -> list[Found]:
    """Find people by name, role, topic or meaning, 30 to a page. The header X-Total-Count has the number of all."""
    found = me.search(q, page=page)
    response.headers["X-Total-Count"] = str(found.total)
    return found


@people.get("/people/{candidate:path}")
def profile(me: Me, candidate: str) -> Profile:
    """Somebody's profile, by their id."""
    return me.profile(candidate)


@people.get("/why/{candidate:path}")
def why(me: Me, candidate: str, query: Annotated[ListQuery, Query()]) -> Explanation:
    """Where somebody stands in your list, or why they are not in it, and how the two of you are connected."""
    return me.why(candidate, **query.model_dump())


@people.get("/feedback")
def answered(me: Me) -> list[Card]:
    """All your verdicts and comments, the latest first. `mutual` is true where you both want to meet."""
    return me.answered()


@people.post("/feedback/{candidate:path}")
def feedback(me: Me, candidate: str, answer: Answer) -> Card:
    """Give a verdict on somebody, a comment or both. The verdict `clear` undoes one."""
    return me.feedback(candidate, answer.verdict, comment=answer.comment, share_address=answer.share_address)


@mine.get("")
def myself(me: Me) -> Myself:
    """Who you are, and whether you take part."""
    return _myself(me)


@mine.put("/status")
def set_status(request: Request, me: Me, new: NewStatus) -> Myself:
    """Take part, pause or opt out. It holds from the next request on."""
    change_status(request, me, new.status)
    return _myself(me)


@mine.get("/words")
def words(me: Me) -> OwnWords:
    """What you say of yourself. `job_search` is the part that is hidden from your colleagues."""
    return me.words()


@mine.put("/words")
def set_words(request: Request, me: Me, new: NewWords) -> OwnWords:
    """Change what you say of yourself. It counts in your next list."""
    count_edit(request, me)
    me.set_words(**new.model_dump())
    return me.words()


@mine.get("/facts")
def facts(me: Me) -> list[Fact]:
    """The facts about you, hidden ones too."""
    return me.facts()


@mine.post("/facts")
def add_fact(request: Request, me: Me, fact: NewFact) -> list[Fact]:
    """Add a fact. Like the other changes, it returns all your facts."""
    count_edit(request, me)
    me.add_fact(fact.relation, fact.entity, fact.year, fact.end_year)
    return me.facts()


@mine.post("/facts/correct")
def correct_fact(request: Request, me: Me, fact: Correction) -> list[Fact]:
    """Replace a fact's entity and years."""
    count_edit(request, me)
    me.correct_fact(fact.relation, fact.entity, to=fact.to, year=fact.year, end_year=fact.end_year, id=fact.id)
    return me.facts()


@mine.post("/facts/hide")
def hide_fact(me: Me, fact: WhichFact) -> list[Fact]:
    """Take a fact out of everybody's lists, reasons and paths. One that you added is deleted."""
    me.hide_fact(fact.relation, fact.entity, id=fact.id)
    return me.facts()


@mine.post("/facts/show")
def show_fact(request: Request, me: Me, fact: WhichFact) -> list[Fact]:
    """Put a hidden fact back."""
    count_edit(request, me)
    me.show_fact(fact.relation, fact.entity, id=fact.id)
    return me.facts()


@mine.get("/data")
def data(me: Me) -> dict[str, Any]:
    """All that is held on you."""
    return me.data()


def _myself(me: Member) -> Myself:
    return Myself(person=me.person, email=me.email, status=me.status())
