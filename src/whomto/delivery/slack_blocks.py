"""A message as Slack's blocks. No text in it can mention anybody or become a link."""

import html
import json
from collections.abc import Sequence
from typing import Any

from whomto.delivery.addresses import one_line
from whomto.delivery.channels import Recipient
from whomto.delivery.messages import Entry, Links, Message

_LONGEST_SECTION, _LONGEST_LABEL = 3_000, 75  # Slack's limits, in characters.
_MOST_ENTRIES = 44  # Slack takes 50 blocks.


def post_arguments(to: Sequence[Recipient], message: Message, links: Links) -> dict[str, Any]:
    """Return the arguments of `chat.postMessage`, without the channel. Its `text` shows only in notifications."""
    readers = ", ".join(f"<@{one.address}>" for one in to)
    blocks = [_section(f"Hello {readers},\n{_escaped(message.opening, 2_500)}")]
    blocks += _group(message.entries) if len(to) > 1 else map(_entry, message.entries[:_MOST_ENTRIES])
    if (more := len(message.entries) - _MOST_ENTRIES) > 0:
        blocks.append(_section(f"And {more} more."))
    if message.list_items:
        items = (f"• {_escaped(item, 300)}" for item in message.list_items[:8])
        blocks.append(_section("\n".join([_escaped(message.list_heading, 300), *items])))
    if message.closing.strip():
        blocks.append(_section(_escaped(message.closing, _LONGEST_SECTION)))
    if buttons := [_button(button.label, links.to(button)) for button in message.buttons]:
        blocks.append({"type": "actions", "elements": buttons})
    if links.sign_in:
        notice = "Do not share this message: its links are yours alone."
        blocks.append(
            {"type": "context", "elements": [_text(notice + f" <{links.leave}|Opt out>" * bool(links.leave))]}
        )
    switched_off = dict.fromkeys(("mrkdwn", "unfurl_links", "unfurl_media"), "false")
    return {"text": _escaped(message.subject, 300), "blocks": json.dumps(blocks), "parse": "none", **switched_off}


def _group(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """The readers of a group message need no addresses, and a reason that holds for all of them is given once."""
    entries = [entry._replace(email=None, chat=None) for entry in entries]
    if len({entry.reason for entry in entries}) == 1 and (reason := _escaped(entries[0].reason, _LONGEST_SECTION)):
        return [*(_entry(entry._replace(reason="")) for entry in entries), _section(reason)]
    return [*map(_entry, entries)]


def _entry(entry: Entry) -> dict[str, Any]:
    lines = [_escaped(entry.heading, 100), f"*{_escaped(entry.name, 200)}*", _escaped(entry.role, 300)]
    lines += _escaped(entry.reason, 1_500), _escaped(entry.email or "", 300)
    if entry.chat:
        lines.append(f"<{_escaped(entry.chat, 500)}|Write a message>")
    return _section("\n".join(filter(None, lines)))


def _button(label: str, url: str) -> dict[str, Any]:
    return {"type": "button", "text": {"type": "plain_text", "text": _escaped(label, _LONGEST_LABEL)}, "url": url}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _text(text)}


def _text(text: str) -> dict[str, Any]:
    """Without `verbatim`, Slack would turn a bare @channel into a mention and a bare address into a link."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _escaped(text: str, longest: int) -> str:
    """Return the text on one line, with Slack's three control characters escaped, cut to the length given."""
    text = html.escape(one_line(text), quote=False)
    if len(text) <= longest:
        return text
    head, ampersand, tail = text[: longest - 1].rpartition("&")
    return (head if ampersand and ";" not in tail else text[: longest - 1]) + "…"
