"""What the pages of cards share: the list, the people whom one knows, and one's answers."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import Request, Response
from markupsafe import Markup

from whomto.errors import UnknownPersonError
from whomto.members.member import Card, Member
from whomto.web.guard import cookie_of, csrf_token
from whomto.web.routes import render
from whomto.web.stencils import filled, templates
from whomto.web.wording import face, sentence


def not_in(request: Request, me: Member) -> Response:
    """Return the page for a member who does not take part."""
    status = me.status()
    return render(request, "welcome.html" if status == "undecided" else "away.html", status=status)


def page_of_cards(request: Request, me: Member, template: str, cards: list[Card], **context: Any) -> Response:
    """Without JavaScript, an answer reloads the page. If its card has left, it is shown once more, to be undone."""
    just, gone = request.query_params.get("answered"), None
    if just and all(card.person.id != just for card in cards):
        with suppress(UnknownPersonError):
            gone = me.profile(just).card
    return render(request, template, cards=cards, gone=gone, person_cards=partial(person_cards, request, me), **context)


def person_cards(request: Request, me: Member, cards: Iterable[Card], first_new: int | None = None) -> Markup:
    """`first_new` is the place, from 1, of the card that "Show more people" leads to."""
    shared = {"csrf": csrf_token(cookie_of(request) or ""), "back": f"{request.url.path}?{request.url.query}"}
    goal = "&goal=connect" * (request.query_params.get("goal") == "connect")

    def markup(place: int, card: Card) -> str:
        texts = face(card.person) | shared | {"reason": sentence(card.reason) if card.reason else ""}
        texts["href"] += goal
        fixed = {"has_email": bool(me.email), "starts_more": place == first_new}
        if card.verdict or card.comment:
            return templates.get_template("person_card.html").render(texts | fixed, card=card)
        return filled("person_card.html", texts, card=None, **fixed)

    return Markup("".join(markup(place, card) for place, card in enumerate(cards, 1)))
