"""`whomto sync slack`: fetch what is new, add it to what is stored, and import the result in one step."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, date
from functools import partial

import polars as pl

from whomto.engine.graph.tables import SCHEMAS, Tables
from whomto.errors import ConfirmationError, InputError, WhomtoError
from whomto.ingest.importer import Imported, Importer, start_time
from whomto.ingest.linkage.accounts import Part
from whomto.ingest.readers.company.chat import Chat
from whomto.ingest.readers.company.slack import export_of
from whomto.ingest.readers.company.slack_files import Conversation
from whomto.ingest.readers.company.slack_records import User
from whomto.ingest.readers.export import Options
from whomto.ingest.slack.client import SlackClient
from whomto.ingest.slack.fetching import Fetcher, Span, is_short
from whomto.ingest.slack.renaming import follow_renames
from whomto.ingest.slack.state import last_sync, record_failure, record_success, slack_tables
from whomto.notes import counted, examples
from whomto.progress import Progress
from whomto.store.locks import alone
from whomto.store.store import Store

_BUSY = "A sync with Slack is running already. Wait until it is done."
_NOT_CONFIRMED = "The sync would take away too much. Run `whomto sync slack` to see what, and to confirm it."
# A post's id is its channel's id and its time. Its conversation is the id of its thread's first post.
_CHANNEL = pl.col("id").str.extract("^([^/]*)")
_THREAD = pl.col("conversation").str.extract(r"/(\d+)$").cast(pl.Int64)
_IS_REPLY = pl.col("id") != pl.col("conversation")


class SlackSync:
    """`Workspace.sync` documents it. Where a sync goes on is read from the stored posts, so it also suits an export."""

    name = "slack"

    def __init__(self, store: Store, importer: Importer, progress: Progress) -> None:
        self._store, self._importer, self._progress = store, importer, progress

    def last_synced(self) -> float | None:
        """Return when a sync last worked, or None if it is not to be repeated."""
        last = last_sync(self._store)
        return last.worked.timestamp() if last and last.is_repeated else None

    def sync(self) -> Imported:
        """Run it for the scheduler, where nobody is there to confirm anything."""
        try:
            return self.run()
        except ConfirmationError:
            raise InputError(_NOT_CONFIRMED) from None

    def run(self, *, since: str | date | None = None, dry_run: bool = False, force: bool = False) -> Imported:
        given, last = start_time(since), last_sync(self._store)
        start = given.replace(tzinfo=UTC) if given else last and last.since
        seconds = start.timestamp() if start else None
        with alone(self._store.path, "sync", or_else=_BUSY) if self._store.manifest() else nullcontext():
            try:
                imported = self._import(seconds, dry_run, force)
            except ConfirmationError as error:
                record_failure(self._store, _NOT_CONFIRMED)  # The question may name people, who could not be erased.
                raise ConfirmationError(error.question, may_add=False) from None
            except WhomtoError as error:
                if not dry_run:
                    record_failure(self._store, str(error))
                raise
            if not dry_run:
                record_success(self._store, seconds)
        return imported

    def _import(self, since: float | None, dry_run: bool, force: bool) -> Imported:
        fetcher = Fetcher(client := SlackClient(), self._progress)
        users, channels = fetcher.users(), fetcher.channels()
        source = self._source(users)
        stored = self._read(source)
        if (question := _missing(stored, users, channels, fetcher.short)) and not (force or dry_run):
            raise ConfirmationError(question)
        spans = _spans(stored["posts"])
        chat = Chat("slack", Options(), ["Slack"])
        export = export_of(chat, users, channels, lambda channel: fetcher.messages(channel.id, spans, since))
        outdated = _read_again(stored["posts"], fetcher)
        stored = self._read(source)  # An import or an erasure may have come meanwhile.
        tables = _merged(stored, export.tables, outdated)
        part = Part(source, export.system, export.role, {name: rows for name, rows in tables.items() if rows.height})
        renamed = {old: fetcher.new_names[old] for old in fetcher.new_names.keys() & {*stored["memberships"]["group"]}}
        also = partial(follow_renames, new_names=renamed) if renamed else None
        imported = self._importer.import_part(part, also, dry_run=dry_run, force=force)
        new = counted(tables["posts"].join(stored["posts"], on="id", how="anti").height, "new message")
        notes = [
            f"slack: {counted(len(users), 'account')}, {counted(len(channels), 'public channel')} and {new}, "
            f"in {counted(client.requests, 'request')}."
        ]
        if closed := sum(not each.archived and each.id not in fetcher.joined for each in channels):
            notes.append(
                f"slack: the bot is not in {counted(closed, 'channel')}, so only their members were read. "
                "To add it to one, type `/invite @whomto` there."
            )
        if not fetcher.reads_threads:
            notes.append("slack: Slack does not let this bot read threads. To count replies, import an export too.")
        if not any(user.profile.email for user in users):
            notes.append("slack: no account has an e-mail address. Give the app the scope users:read.email.")
        return replace(imported, notes=[*notes, *filter(None, [question]), *imported.notes])

    def _source(self, users: list[User]) -> str:
        """Return the name of the stored source that has most of these accounts, or else `slack`."""
        ids, shared = [user.id for user in users], {"slack": 0}
        for stored in slack_tables(self._store):
            if stored.table == "people":
                shared[stored.name] = int(self._store.read_table(stored)["id"].is_in(ids).sum())
        return max(shared, key=shared.__getitem__)

    def _read(self, source: str) -> Tables:
        tables = {name: pl.DataFrame(schema=SCHEMAS[name]) for name in ("people", "memberships", "messages", "posts")}
        own = (stored for stored in slack_tables(self._store) if stored.source == source)
        return tables | {stored.table: self._store.read_table(stored) for stored in own}


def _missing(stored: Tables, users: list[User], channels: list[Conversation], short: dict[str, int]) -> str | None:
    """Say what is missing from Slack's lists, which keep even deactivated accounts and archived channels."""
    if accounts := len({*stored["people"].filter("active")["id"]} - {user.id for user in users}):
        return (
            f"Slack no longer lists {counted(accounts, 'account')}. Its answer may be short, or of another workspace."
        )
    sizes = dict(stored["memberships"]["group"].value_counts().iter_rows())
    if is_short(listed := len(sizes.keys() & {f"#{channel.name}" for channel in channels}), len(sizes)):
        return f"Slack no longer lists {len(sizes) - listed:,} of {len(sizes):,} channels. Its answer may be short."
    # If as few members were confirmed before, it is Slack's count that is off.
    if names := [name for name, found in short.items() if name not in sizes or is_short(found, sizes[name])]:
        return f"Slack lists fewer members than it counts in {examples(names)}. Its answer may be short."
    return None


def _spans(posts: pl.DataFrame) -> dict[str, Span]:
    """Return each channel's span."""
    micros = pl.col("created_at").dt.epoch("us")
    rows = posts.group_by(_CHANNEL).agg(first=micros.min(), last=micros.max(), threads=_THREAD.filter(_IS_REPLY))
    return {id_: Span(first / 1e6, last / 1e6, Counter(threads)) for id_, first, last, threads in rows.iter_rows()}


def _read_again(posts: pl.DataFrame, fetcher: Fetcher) -> pl.DataFrame:
    """Return the stored posts that Slack has just given again, or would have if they had not been deleted."""
    read_from = _CHANNEL.replace_strict(fetcher.read_from, default=None, return_dtype=pl.Int64)
    return posts.filter(read_from <= _THREAD, ~(_IS_REPLY & pl.col("conversation").is_in(fetcher.unread)))


def _merged(stored: Tables, fetched: Tables, outdated: pl.DataFrame) -> Tables:
    """Accounts and memberships are as Slack has them now. So are the `outdated` posts; other posts are kept."""
    messages = stored["messages"]
    for end in ("source", "target"):  # A reaction goes to the post's author. Like a mention, it has the post's time.
        messages = messages.join(
            outdated.select("created_at", pl.col("author").alias(end)), on=["created_at", end], how="anti"
        )
    posts = stored["posts"].join(outdated, on="id", how="anti")
    new = {name: fetched.get(name, rows.clear()) for name, rows in stored.items()}
    unlisted = stored["people"].join(new["people"], on="id", how="anti").with_columns(active=False)
    return new | {
        "people": pl.concat([new["people"], unlisted]),
        "messages": pl.concat([messages, new["messages"]]).unique(maintain_order=True),
        "posts": pl.concat([posts.join(new["posts"], on="id", how="anti"), new["posts"]]),
    }
