"""Which calls bring Slack's users, public channels and messages, as the records that an export has."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import msgspec

from whomto.ingest.readers.company.slack_files import Conversation
from whomto.ingest.readers.company.slack_records import Channel, Message, User
from whomto.ingest.slack.client import SlackClient, SlackError
from whomto.progress import Progress

T = TypeVar("T")

_DAY = 86_400
_FIRST_DAYS = 90
_THREAD_DAYS = 365
_LEAST_MESSAGES = 1_000  # A quiet channel is read further back than those days, up to this many messages.
_OVERLAP = 3 * 3_600  # Threads that were active just before the last sync are read again, for their late reactions.


class Span(NamedTuple):
    """The times of a channel's first and last stored message, in seconds."""

    first: float
    last: float
    replies: Mapping[int, int] = {}
    """How many replies are stored for each thread, by the time of its first message in microseconds."""


class _ListedUser(User, gc=False):
    team_id: str | None = None
    enterprise_user: dict[str, object] = msgspec.field(default_factory=dict)


class _ListedChannel(Channel, gc=False):
    is_member: bool = False
    num_members: int = 0
    previous_names: list[str] = msgspec.field(default_factory=list)


class _ListedMessage(Message, gc=False):
    latest_reply: float = 0
    reply_count: int = 0


class Fetcher:
    """One pass over a Slack workspace.

    Attributes:
        joined: The ids of the channels whose messages the bot may read.
        short: How many members came, for each channel of which Slack counts many more.
        new_names: For each name that no channel has any more, the name that its channel has now.
        reads_threads: False once Slack has refused threads to a bot token, as its documentation says that it may.
        read_from: For each channel, the time in microseconds from which all its messages outside threads were read.
        unread: The threads since then whose replies were not read, as the ids of their first messages.
    """

    def __init__(self, client: SlackClient, progress: Progress) -> None:
        self._client, self._progress = client, progress
        self.joined: list[str] = []
        self.short: dict[str, int] = {}
        self.new_names: dict[str, str] = {}
        self.reads_threads = True
        self.read_from: dict[str, int] = {}
        self.unread: list[str] = []

    def users(self) -> list[User]:
        """Return all accounts. Those of other firms are marked as strangers, which Slack does only for some."""
        self._progress("Reading Slack's users", 0, 1)
        own, users = self._client.call("auth.test"), {}
        for user in self._records("users.list", "members", _ListedUser):
            is_in_organisation = user.enterprise_user.get("enterprise_id", "") == own.get("enterprise_id")
            user.is_stranger |= user.team_id not in (None, own.get("team_id")) and not is_in_organisation
            users[user.id] = user
        return sorted(users.values(), key=lambda user: user.id)

    def channels(self) -> list[Conversation]:
        """Return the public channels. Those that are not archived have their members."""
        records = self._records("conversations.list", "channels", _ListedChannel, types="public_channel")
        listed = {each.id: each for each in records if not each.is_private}
        self.joined, channels = [each.id for each in listed.values() if each.is_member], []
        names = {each.name for each in listed.values()}
        self.new_names = {
            f"#{old}": f"#{each.name}" for each in listed.values() for old in {*each.previous_names} - names
        }
        for at, each in enumerate(listed.values()):
            self._progress("Reading the channels' members", at, len(listed))
            members = () if each.is_archived else self._members(each)
            channel = Conversation(each.id, each.name, members, public=True, archived=each.is_archived)
            channels.append(replace(channel, description=each.description))
        return channels

    def _members(self, channel: _ListedChannel) -> tuple[str, ...]:
        members = tuple(dict.fromkeys(self._client.items("conversations.members", "members", channel=channel.id)))
        if is_short(len(members), channel.num_members):
            self.short[f"#{channel.name}"] = len(members)
        return members

    def messages(self, channel: str, stored: Mapping[str, Span], since: float | None) -> Iterator[Message]:
        """Yield a channel's recent messages, and all replies in those threads that have gained or lost one.

        Slack's history leaves out replies, but each thread's first message says when the latest came. So the history
        is read a year further back than is needed for new messages.
        """
        if channel not in self.joined:
            return
        self._progress("Reading messages", self.joined.index(channel), len(self.joined))
        start = time.time() - _FIRST_DAYS * _DAY if since is None else since
        first, last, replies = stored.get(channel, Span(start, start))
        history = self._history(channel, last - _THREAD_DAYS * _DAY)
        if history and since is None and channel not in stored:
            first = last = min(start, _time(history[:_LEAST_MESSAGES][-1]))
        # A reply that comes while the threads are read must wait, or the next sync would start after unread ones.
        newest = max((max(_time(message), message.latest_reply) for message in history), default=0)
        for message in history:
            micros = self.read_from[channel] = round(_time(message) * 1e6)
            is_due = message.latest_reply > last - _OVERLAP or message.reply_count < replies.get(micros, 0)
            thread = self._thread(channel, message) if is_due and self.reads_threads else [message]
            if message.latest_reply and thread == [message]:
                self.unread.append(f"{channel}/{micros}")
            yield from (each for each in thread if first <= _time(each) <= newest)

    def _history(self, channel: str, oldest: float) -> list[_ListedMessage]:
        """Return the messages outside threads, the newest first. There are none if the bot has just been removed."""
        history: list[_ListedMessage] = []
        try:
            for message in self._records("conversations.history", "messages", _ListedMessage, channel=channel):
                if len(history) >= _LEAST_MESSAGES and _time(message) < oldest:
                    break
                history.append(message)
        except SlackError as error:
            if error.code not in ("not_in_channel", "channel_not_found"):
                raise
            self.joined.remove(channel)
            return []
        return history

    def _thread(self, channel: str, root: Message) -> list[Message]:
        """Return a thread with its first message, or only that message if Slack does not give the rest."""
        try:
            thread = [
                *self._records("conversations.replies", "messages", Message, channel=channel, ts=f"{root.ts:.6f}")
            ]
        except SlackError as error:
            if error.code not in ("thread_not_found", "not_allowed_token_type"):
                raise
            self.reads_threads = error.code == "thread_not_found"
            return [root]
        for reply in thread:
            reply.parent_user_id = reply.parent_user_id or root.user
        return thread

    def _records(self, method: str, field: str, kind: type[T], **arguments: str) -> Iterator[T]:
        for record in self._client.items(method, field, **arguments):
            try:
                yield msgspec.convert(record, kind, strict=False)
            except msgspec.ValidationError as error:
                raise SlackError(method, "incomplete", detail=str(error)) from None


def is_short(found: int, expected: int) -> bool:
    """Return whether more than a tenth are missing, and at least three."""
    return expected - found > max(expected / 10, 2)


def _time(message: Message) -> float:
    return message.ts or 0
