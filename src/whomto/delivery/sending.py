"""One run of sending: each message goes by its reader's channel, and is recorded once it has gone."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from whomto.auth.access import LINK_DAYS, Access
from whomto.delivery.addresses import one_line
from whomto.delivery.audience import Audience
from whomto.delivery.channels import UNANSWERED, Channel, DeliveryError, GroupChannel, Recipient, Refusal
from whomto.delivery.letters import body
from whomto.delivery.log import DeliveryLog
from whomto.delivery.messages import Links, Message
from whomto.engine.graph.people import Reference
from whomto.errors import InputError
from whomto.lists.live import LiveData
from whomto.notes import counted
from whomto.progress import Progress
from whomto.store.locks import alone

_BLOCK = 100  # Messages are worded this many at a time.
_PREVIEW_BLOCK = 10_000
_MOST_DEFERRED = 5
_BUSY = "Mail is being sent from this workspace already. Wait until that is done."


@dataclass(frozen=True)
class Batch:
    """Messages of one kind. They are worded only just before they go, so that people's latest choices hold."""

    due: pl.DataFrame
    """The key of each reader, and the topic under which the message is recorded."""
    write: Callable[[pl.DataFrame], Sequence[Message | None]]
    """From some of those rows, with their id and status, to a message or None for each."""
    absent: str = "not on the list"
    """Why somebody gets no message."""
    again_after: float | None = None
    """After how many days a topic may be sent to the same person again. By default never."""
    statuses: tuple[str, ...] = ("in",)
    """Only people with one of these get a message."""
    is_asked_for: bool = False
    """Its reader is waiting for it, so it goes even while other mail is being sent."""
    remembers_entries: bool = False


@dataclass(frozen=True)
class Refused:
    person: str
    email: str
    answer: str
    temporary: bool


@dataclass
class Mailed:
    sent: bool
    """False for a preview."""
    mails: int = 0
    """How many messages were taken, or would be sent. One to a group counts once for each reader."""
    skipped: dict[str, int] = field(default_factory=dict)
    """How many people get none, by the reason."""
    refused: list[Refused] = field(default_factory=list)
    example: str | None = None
    """In a preview, the first message as text. Its links lead nowhere."""
    rounds: list[int] = field(default_factory=list)
    """The rounds that the messages are about."""


class _Ready(NamedTuple):
    key: str
    topic: str
    id: str
    channel: int
    to: Recipient
    message: Message

    @property
    def reader(self) -> tuple[str, str]:
        return self.key, self.topic


class Sending:
    def __init__(
        self, batch: Batch, data: LiveData, access: Access, channels: Sequence[Channel], progress: Progress
    ) -> None:
        if batch.again_after is not None and not batch.again_after >= 0:
            raise InputError(f"Cannot mail again after {batch.again_after} days. Give 0 or more.")
        self._batch, self._data, self._access = batch, data, access
        self._channels, self._progress = channels, progress
        self._audience = Audience(data, access, channels, batch.statuses)
        self._log, self._site = DeliveryLog(data.store.database), data.store.settings().public_url()
        self._deferred = 0
        self._waiting: dict[tuple[str, str], int] = {}
        """The key and topic of each message that has yet to be tried, with its row among those that are due."""

    def preview(self, people: Iterable[Reference] | None) -> Mailed:
        result = Mailed(sent=False)
        for rows in self._blocks(self._due(people), _PREVIEW_BLOCK, "Writing the mails"):
            if block := self._written(rows):
                result.mails += len(block)
                result.example = result.example or example(block[0].message, block[0].to, self._site)
        result.skipped = dict(self._audience.skipped)
        return result

    def send(self, people: Iterable[Reference] | None) -> Mailed:
        result = Mailed(sent=True)
        with ExitStack() as held:
            for channel in self._channels:
                held.enter_context(closing(channel))
            work, refusal = ("asked-mail", None) if self._batch.is_asked_for else ("mail", _BUSY)
            held.enter_context(alone(self._data.store.path, work, or_else=refusal))
            due = self._due(people)
            self._waiting = {(key, topic): at for at, (key, topic) in enumerate(due["key", "topic"].iter_rows())}
            try:
                for rows in self._blocks(due, _BLOCK, "Sending"):
                    self._send_block(rows, due, result)
            except DeliveryError as error:
                if not result.mails:
                    raise
                more = f"{counted(result.mails, 'mail')} went out; run it again for the rest."
                raise DeliveryError(f"{error} {more}") from None
        result.skipped = dict(self._audience.skipped)
        return result

    def _due(self, people: Iterable[Reference] | None) -> pl.DataFrame:
        days = self._batch.again_after
        rows = self._audience.recipients(self._batch.due, people, self._batch.absent)
        sent = self._log.sent(rows["topic"].unique(), math.inf if days is None else days).with_columns(sent=True)
        rows = rows.join(sent, on=["key", "topic"], how="left", maintain_order="left")
        within = "" if days is None else f" in the last {days:g} day{'s' * (days != 1)}"
        nothing_left = pl.col("sent").is_not_null().all().over("key")
        return self._audience.without(rows, nothing_left, f"mailed already{within}").filter(pl.col("sent").is_null())

    def _blocks(self, due: pl.DataFrame, size: int, stage: str) -> Iterator[pl.DataFrame]:
        for start in range(0, due.height, size):
            self._progress(stage, start, due.height)
            yield due.slice(start, size)

    def _written(self, due: pl.DataFrame) -> list[_Ready]:
        block = self._audience.still(due)
        messages = self._batch.write(block) if block.height else []
        rows = block["key", "topic", "id", "channel", "name", "address"].rows()
        ready = [
            _Ready(key, topic, id_, channel, _recipient(id_, name, address), message)
            for (key, topic, id_, channel, name, address), message in zip(rows, messages, strict=True)
            if message
        ]
        self._audience.count(self._batch.absent, block.height - len(ready))
        return ready

    def _send_block(self, rows: pl.DataFrame, due: pl.DataFrame, result: Mailed) -> None:
        """An opt-out, a hidden fact or an import holds for the very next message, since the rest are worded again."""
        network, links = self._data.network(), dict[str, Links]()
        block = self._written(rows)
        for number in {ready.channel for ready in block}:
            self._channels[number].open()
        while block := [ready for ready in block if ready.reader in self._waiting]:
            if not self._send_to_group(ready := block[0], due, result):
                if ready.key not in links:
                    links |= self._links([one for one in block if one.channel == ready.channel])
                refusal = self._channels[ready.channel].send(ready.to, ready.message, links[ready.key])
                self._settle(ready, [ready.reader], refusal, result)
            if (latest := self._data.network()) is not network:
                network = latest
                block = self._written(due[[self._waiting[one.reader] for one in block if one.reader in self._waiting]])

    def _links(self, block: list[_Ready]) -> dict[str, Links]:
        ids, brief = [ready.id for ready in block], self._channels[block[0].channel].has_brief_links
        sign_in = dict(self._access.links(ids, brief=brief)["person", "link"].rows())
        leave = zip(block, self._access.leave_links(ids), strict=True)
        return {ready.key: Links(self._site, sign_in[ready.id], LINK_DAYS, link) for ready, link in leave}

    def _send_to_group(self, ready: _Ready, due: pl.DataFrame, result: Mailed) -> bool:
        """Write to the whole group, if all wait on one channel that can. False means that each needs their own."""
        channel, shared = self._channels[ready.channel], ready.message.shared
        if not (shared and isinstance(channel, GroupChannel) and len(shared.readers) <= channel.largest_group):
            return False
        rows = due[[self._waiting[reader] for reader in shared.readers if reader in self._waiting]]
        if rows.filter(channel=ready.channel).height < len(shared.readers):
            return False
        to = [_recipient(*row) for row in rows["id", "name", "address"].rows()]
        if (refusal := channel.send_to_group(to, shared.write(), Links(self._site))) not in (None, UNANSWERED):
            return False
        self._settle(ready, shared.readers, refusal, result)
        return True

    def _settle(
        self, ready: _Ready, readers: Sequence[tuple[str, str]], refusal: Refusal | None, result: Mailed
    ) -> None:
        """Record how a message fared. One that got no answer goes again in the next run, but only once."""
        for reader in readers:
            del self._waiting[reader]
        if refusal is None or (refusal == UNANSWERED and self._log.unanswered_before(readers)):
            self._log.record(readers, [entry.key for entry in ready.message.entries if self._batch.remembers_entries])
            result.mails += len(readers)
        else:
            result.refused.append(Refused(ready.id, ready.to.address, refusal.answer, refusal.temporary))
        self._deferred = self._deferred + refusal.temporary if refusal else 0
        if refusal and self._deferred == _MOST_DEFERRED:
            raise DeliveryError(f"The server takes no more for now: {refusal.answer}.")


def example(message: Message, to: Recipient, site: str | None) -> str:
    """Return a message as the text of a mail, with links that lead nowhere."""
    site = site or "https://..."
    links = Links(site, f"{site}/link/...", LINK_DAYS, f"{site}/leave/...")
    reader = one_line(f"{to.name} <{to.address}>" if to.name else to.address)
    return f"To: {reader}\nSubject: {one_line(message.subject)}\n\n{body(message, to.name, links).rstrip()}"


def _recipient(id_: str, name: str, address: str) -> Recipient:
    """Somebody who has no name is shown under their id, which is no way to greet them."""
    return Recipient(name if name != id_ or " " in name else None, address)
