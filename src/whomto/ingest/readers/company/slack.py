"""A Slack export, zipped or unpacked. It is read a day at a time, and no text outlives its day."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from whomto.engine.graph.tables import COUNT, FLAG, NUMBER, TEXT, TIME
from whomto.ingest.readers.company.chat import INVOLVED, MESSAGES, Chat
from whomto.ingest.readers.company.directory import address, text
from whomto.ingest.readers.company.slack_files import (
    CHANNEL_LISTS,
    DAY,
    USER_LISTS,
    Conversation,
    export_around,
    list_export,
)
from whomto.ingest.readers.company.slack_records import Message, SlackProfile, User, read_array
from whomto.ingest.readers.documents import is_json
from whomto.ingest.readers.export import Export, Options, memberships, table
from whomto.ingest.readers.streams import AnyPath, folder_of
from whomto.notes import counted, examples

_BY_PEOPLE = {None, "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment"}
_MENTION = re.compile(r"<@([UW][A-Z0-9]+)[|>]")
_STAMP = re.compile(rb'"ts"\s*:\s*"\d{9,10}\.\d+"')
_OTHER_SOURCES = (".csv", ".tsv", ".xlsx", ".parquet", ".ldif")
_BATCH = 100_000  # messages
_MAX_RECIPIENTS = 9  # Slack's limit on a group DM


def recognises(path: AnyPath, head: bytes) -> bool:
    root = export_around(path)
    if path.is_dir():
        return root is path or (root is not None and any(DAY.fullmatch(file.name) for file in path.iterdir()))
    if root is not None and (path.name in (*USER_LISTS, *CHANNEL_LISTS) or DAY.fullmatch(path.name)):
        return True
    return is_json(head) and _STAMP.search(head) is not None


def read(paths: list[AnyPath], options: Options) -> Export:
    chat = Chat("slack", options, [str(path) for path in paths])

    def messages(conversation: Conversation) -> Iterable[Message]:
        return (message for day in conversation.days for message in read_array(day, Message, options.encoding))

    return export_of(chat, *_contents(paths, chat), messages)


def export_of(
    chat: Chat,
    users: list[User],
    conversations: list[Conversation],
    messages: Callable[[Conversation], Iterable[Message]],
) -> Export:
    """Map Slack's records to tables, whether they come from an export's files or from Slack's API."""
    bots = {"USLACKBOT", *(user.id for user in users if user.is_bot or user.is_workflow_bot)}
    groups = [each for each in conversations if each.public and each.name and not each.archived]
    members = [
        (member, f"#{group.name}", group.description)
        for group in groups
        for member in group.members
        if member not in bots
    ]
    chat.add_rows("memberships", memberships(members))
    batch = _Batch(chat, bots)
    for conversation in conversations:
        batch.take(conversation, messages(conversation))
        if len(batch.messages) >= _BATCH:
            batch.flush()
    batch.flush()
    if (count := sum(user.id in bots for user in users)) > 0:
        chat.notes.append(f"slack: left out {counted(count, 'bot')}.")
    accounts = table("people", [_person(user) for user in users if user.id not in bots])
    unlisted = [_person(User(key, profile=profile)) for key, profile in batch.profiles.items()]
    return chat.export(chat.people(accounts, table("people", unlisted)))


def _contents(paths: list[AnyPath], chat: Chat) -> tuple[list[User], list[Conversation]]:
    """The users, and the conversations to read, of exports that may overlap."""
    exports: dict[str, tuple[AnyPath, list[AnyPath]]] = {}
    lone = []
    for path in paths:
        if (root := export_around(path)) is None:
            lone.append(path)
        else:
            exports.setdefault(str(root), (root, []))[1].append(path)
    users, merged = list[User](), dict[str, Conversation]()
    for root, parts in exports.values():
        lists, conversations = list_export(root, parts, chat.options.encoding)
        users += (user for path in lists for user in read_array(path, User, chat.options.encoding))
        for each in conversations:
            if earlier := merged.get(each.id):
                each.days += earlier.days
                each.public &= earlier.public
            merged[each.id] = each
        if tables := [path.name for path in root.iterdir() if path.suffix.lower() in _OTHER_SOURCES]:
            chat.notes.append(f"slack: {examples(sorted(tables))} in the export's folder is read only if you name it.")
    wanted = [each for each in merged.values() if each.public or chat.options.private]
    if hidden := len(merged) - len(wanted):
        what = counted(hidden, "private channel or direct conversation", "private channels and direct conversations")
        chat.notes.append(f"slack: left out {what}. The option 'private' reads them.")
    if lone:
        chat.notes.append("slack: a day's file does not say whether its channel is public, so it counts as private.")
        chat.options = replace(chat.options, private=True)
        for path in lone:
            key = f"/{folder_of(path).name}"
            if key not in merged:
                wanted.append(merged.setdefault(key, Conversation(key)))
            merged[key].days.append(path)
    latest = {user.id: user for user in sorted(users, key=lambda user: user.updated)}
    return sorted(latest.values(), key=lambda user: user.id), wanted


def _person(user: User) -> dict[str, object]:
    profile = user.profile
    is_guest = user.is_restricted or user.is_ultra_restricted or profile.is_restricted or profile.is_ultra_restricted
    return {
        "id": user.id,
        "name": text(profile.real_name) or text(user.real_name) or text(profile.display_name) or text(user.name),
        "email": address(profile.email),
        "title": text(profile.title),
        "timezone": text(user.tz),
        "active": not (user.deleted or is_guest or user.is_stranger or user.is_invited_user),
    }


class _Batch:
    """The messages of some whole conversations, without their text."""

    def __init__(self, chat: Chat, bots: Collection[str]) -> None:
        self._chat, self._bots = chat, bots
        self.messages: list[tuple[Any, ...]] = []
        self._involved: list[tuple[Any, ...]] = []
        self.profiles: dict[str, SlackProfile] = {}

    def take(self, conversation: Conversation, messages: Iterable[Message]) -> None:
        channel, public, involved = conversation.id, conversation.public, self._involved
        recipients = conversation.members[:_MAX_RECIPIENTS] if conversation.direct else ()
        for message in messages:
            if (ts := message.ts) is None:
                continue
            author, words, likes = message.user, message.text, 0
            if message.subtype == "file_comment":  # Its own text is Slack's, and mentions the file's owner.
                author, words = (message.comment.user, message.comment.comment) if message.comment else (None, "")
            if message.bot_id or message.subtype not in _BY_PEOPLE or not author:
                author = None
            else:
                if "<@" in words:
                    involved += [(channel, ts, person, "mention") for person in set(_MENTION.findall(words))]
                for person in recipients:
                    involved.append((channel, ts, person, "recipient"))
                for reaction in message.reactions:
                    likes += reaction.count or len(reaction.users)
                    involved += [(channel, ts, person, "reaction") for person in reaction.users]
                if message.user_profile:
                    self.profiles[author] = message.user_profile
            answered = message.parent_user_id or (message.root.user if message.root else None)
            self.messages.append((channel, ts, message.thread_ts, author, answered, public, likes))

    def flush(self) -> None:
        def micros(column: str) -> pl.Expr:
            return (pl.col(column) * 1e6).round().cast(pl.Int64)

        def key(column: str) -> pl.Expr:
            return pl.concat_str("channel", micros(column), separator="/")

        start = {"channel": TEXT, "ts": NUMBER}
        rest = {"thread": NUMBER, "author": TEXT, "parent_author": TEXT, "public": FLAG, "likes": COUNT}
        messages = pl.DataFrame(self.messages, start | rest, orient="row").with_columns(
            id=key("ts"),
            parent=pl.when(pl.col("thread") != pl.col("ts")).then(key("thread")),
            created_at=micros("ts").cast(TIME),
        )
        involved = pl.DataFrame(self._involved, start | {"person": TEXT, "kind": TEXT}, orient="row")
        self._chat.add(
            messages.with_columns(conversation=pl.coalesce("parent", "id")).select(MESSAGES.names()),
            involved.with_columns(id=key("ts")).select(INVOLVED.names()).unique(),
            self._bots,
        )
        self.messages, self._involved = [], []
