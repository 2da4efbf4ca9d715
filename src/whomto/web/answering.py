"""What the pages share when a member answers on a card."""

from typing import Any

from fastapi import Request, Response

from whomto.members.member import Card, Member
from whomto.web.routes import render


def answered_in_place(request: Request, me: Member, card: Card, back: str, **context: Any) -> Response:
    """Return the parts of the page `back` that an answer on this card changes."""
    context = {"commented": False, "draft": None} | context
    return render(request, "answered.html", card=card, back=back, banners=me.banners(), **context)
