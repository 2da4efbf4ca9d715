"""What the pages and the JSON routes share when a member answers on a card."""

from typing import Any

from fastapi import Request, Response

from whomto.members.member import Card, Member
from whomto.web.routes import render


def save_answer(
    request: Request, me: Member, candidate: str, verdict: str | None, comment: str | None, share_address: bool
) -> Card:
    """Save a verdict, a comment or both. "We met" gives the verdict `knows`, so undoing that verdict undoes both."""
    undoes_knows = verdict == "clear" and me.feedback(candidate).verdict == "knows"
    card = me.feedback(candidate, verdict, comment=comment, share_address=share_address)
    if undoes_knows:
        request.app.state.workspace.rounds.undo_met(me.person.id, candidate)
    return card


def answered_in_place(request: Request, me: Member, card: Card, back: str, **context: Any) -> Response:
    """Return the parts of the page `back` that an answer on this card changes."""
    context = {"commented": False, "draft": None} | context
    return render(request, "answered.html", card=card, back=back, banners=me.banners(), **context)
