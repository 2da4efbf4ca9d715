"""A Viva Engage (Yammer) export: Users.csv, Groups.csv and Messages.csv, and any replies of the REST API."""

import re
from collections.abc import Iterable

import polars as pl

from whomto.engine.graph.tables import COUNT, FLAG, TEXT, TIME
from whomto.errors import InputError
from whomto.ingest.readers.company.chat import MESSAGES, Chat
from whomto.ingest.readers.company.columns import Columns, keys, read_columns
from whomto.ingest.readers.company.engage_rest import MENTION, Replies, is_reply
from whomto.ingest.readers.delimited import read_delimited
from whomto.ingest.readers.export import Export, Options, memberships, table
from whomto.ingest.readers.headings import HEADER_WITHIN
from whomto.ingest.readers.sheet import Sheet
from whomto.ingest.readers.streams import AnyPath, folder_of, read_head
from whomto.notes import counted, examples


def _columns(**dtypes: pl.DataType) -> Columns:
    return {name: (name.replace("_", ""), dtype) for name, dtype in dtypes.items()}


_COLUMNS = {
    "users": {
        **_columns(id=TEXT, name=TEXT, email=TEXT, department=TEXT, state=FLAG, deleted_at=TEXT, suspended_at=TEXT),
        "title": ("jobtitle", TEXT),
        "consent": ("consent", FLAG),
    },
    "groups": _columns(id=TEXT, name=TEXT, description=TEXT, private=FLAG, deleted=FLAG),
    "messages": {
        **_columns(id=TEXT, replied_to_id=TEXT, thread_id=TEXT, group_id=TEXT, sender_id=TEXT, sender_type=TEXT),
        **_columns(in_private_group=FLAG, in_private_conversation=FLAG, participants=TEXT, body=TEXT),
        **_columns(created_at=TIME, deleted_at=TEXT, message_type=TEXT, sender_name=TEXT, sender_email=TEXT),
        "draft": ("isdraft draft draftstate draftstatus", TEXT),
    },
}
_REQUIRED = {"users": ["id"], "groups": ["id"], "messages": ["id", "in_private_group", "in_private_conversation"]}
_MARKS = {
    "messages": {"threadid", "senderid", "repliedtoid"},
    "users": {"state", "suspendedat", "deletedat", "jobtitle"},
    "groups": {"private", "external", "deleted", "name"},
}
_UNUSED = {"messageversions", "admins", "topics", "tags", "files", "pages", "networks", "log", "request"}
_HOME_SHARE = 1 / 4


def recognises(path: AnyPath, head: bytes) -> bool:
    if path.is_dir():
        stems = {file.stem.lower() for file in path.iterdir() if not file.name.startswith(".")}
        # Any other folder has its files looked at one by one, so that a staff list among them is read too.
        return ("request" in stems or stems <= {*_UNUSED, *_MARKS}) and _is_export(path)
    if path.stem.lower() in _UNUSED and _is_export(folder_of(path)):
        return True
    return is_reply(head) or (path.suffix.lower() == ".csv" and _starts_a_table(head))


def recognises_sheet(sheet: Sheet) -> bool:
    return _kind(sheet.header) is not None


def _kind(header: Iterable[str]) -> str | None:
    found = set(keys(header))
    return next((kind for kind, marks in _MARKS.items() if marks <= found), None)


def _starts_a_table(head: bytes) -> bool:
    lines = head.decode(errors="replace").splitlines()[:HEADER_WITHIN]
    return any(_kind(re.split("[,;\t|]", line)) for line in lines)


def _tables(folder: AnyPath) -> list[AnyPath]:
    return [file for file in folder.iterdir() if file.name.lower().removesuffix(".csv") in _MARKS and file.is_file()]


def _is_export(folder: AnyPath) -> bool:
    return any(_starts_a_table(read_head(file)) for file in _tables(folder))


def read(paths: list[AnyPath], options: Options) -> Export:
    chat, replies, sheets = Chat("engage", options, [str(path) for path in paths]), Replies(), []
    for path in paths:
        for file in sorted(_tables(path), key=str) if path.is_dir() else [path]:
            if file.stem.lower() in _UNUSED:
                continue
            if file.suffix.lower() == ".csv":
                sheets.append(read_delimited(file, options.encoding))
            else:
                replies.read(file, options.encoding, chat.notes)
    return _export(chat, sheets, replies)


def read_sheets(sheets: list[Sheet], options: Options) -> Export:
    return _export(Chat("engage", options, [sheet.name for sheet in sheets]), sheets, Replies())


def _export(chat: Chat, sheets: list[Sheet], replies: Replies) -> Export:
    parts = {
        kind: [pl.DataFrame(schema={name: dtype for name, (_, dtype) in columns.items()})]
        for kind, columns in _COLUMNS.items()
    }
    for sheet in sheets:
        if (kind := _kind(sheet.header)) is None:
            raise InputError(f"{sheet.name} lacks the columns that Viva Engage writes. Export it again.")
        parts[kind].append(read_columns(sheet, _COLUMNS[kind], _REQUIRED[kind], chat.options, chat.notes))
    users, groups, rows = (pl.concat(parts[kind]) for kind in ("users", "groups", "messages"))
    messages, involved = _messages(rows, groups)
    if replies.messages:  # The export knows what is private or deleted, and the API who liked what.
        saved = pl.concat(replies.messages)
        likes = saved.group_by("id").agg(pl.col("likes").max())
        messages = pl.concat([saved, messages.update(likes, on="id")])
    chat.add(messages, pl.concat([involved, *replies.involved]).unique())
    chat.add_rows("follows", pl.DataFrame(replies.follows, {"source": TEXT, "target": TEXT}, orient="row"))
    _add_members(chat, replies, groups)
    accounts = pl.concat([_people(users), table("people", replies.users)])
    accounts = accounts.group_by("id").agg(pl.exclude("active").drop_nulls().first(), pl.col("active").all())
    senders = rows.group_by(id="sender_id").agg(
        name=pl.col("sender_name").str.normalize().str.replace_all(r"\s+", " ").max(),
        email=pl.col("sender_email").max(),
    )
    return chat.export(_without_guests(chat.people(table("people", accounts.sort("id")), senders), chat.notes))


def _people(users: pl.DataFrame) -> pl.DataFrame:
    active = pl.col("state").fill_null(True)
    users = users.with_columns(pl.col("name", "department", "title").str.normalize())
    return table("people", users.with_columns(active=active & _is_blank("deleted_at") & _is_blank("suspended_at")))


def _is_blank(time: str) -> pl.Expr:
    return ~pl.col(time).str.contains(r"\d").fill_null(False)


def _without_guests(people: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The export does not mark guests. They have a rare e-mail domain, most of whose accounts have no department.

    The company may have several domains, such as acme.com, acme-labs.de and that of a firm which it bought.
    """
    domains = people["email"].str.to_lowercase().str.extract("@(.+)").rename("domain")
    by_domain = people.with_columns(domains).drop_nulls("domain").group_by("domain")
    sizes = by_domain.agg(pl.len(), placed=pl.col("department").count()).sort("len", "domain", descending=True)
    if sizes.is_empty():
        return people
    company = max(sizes["domain"][0].split(".")[:-1], key=len, default="")
    rare = sizes[1:].filter(pl.col("len") < _HOME_SHARE * domains.count(), 2 * pl.col("placed") <= pl.col("len"))
    foreign = [domain for domain in rare["domain"] if company not in re.split("[.-]", domain)]
    is_guest = domains.is_in(foreign).fill_null(False)
    if foreign:
        notes.append(
            f"engage: took {counted(int(is_guest.sum()), 'account')} for guests by their domain ({examples(foreign)}). "
            "If they are staff, import a staff list too."
        )
    return people.with_columns(pl.col("active") & ~is_guest)


def _messages(rows: pl.DataFrame, groups: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    def lower(column: str) -> pl.Expr:
        return pl.col(column).str.to_lowercase()

    def named(column: str, pattern: str, kind: str, where: pl.Expr) -> pl.DataFrame:
        found = rows.filter(where).select("id", person=pl.col(column).str.extract_all(pattern)).explode("person")
        return found.drop_nulls().with_columns(pl.col("person").str.extract(r"(\d+)"), kind=pl.lit(kind))

    by_a_person = lower("sender_type").fill_null("user").eq("user") & lower("message_type").ne_missing("system")
    # Microsoft lists a "draft state" among the properties, but not how it is written.
    is_draft = lower("draft").is_in(["true", "yes", "1", "draft", "scheduled"]) | lower("message_type").eq("draft")
    in_private_group = pl.col("group_id").is_in(groups.filter("private")["id"].implode())
    thread = pl.col("thread_id")
    messages = rows.with_columns(
        author=pl.when(by_a_person & _is_blank("deleted_at") & ~is_draft.fill_null(False)).then("sender_id"),
        conversation=thread,
        parent=pl.coalesce("replied_to_id", pl.when(thread != pl.col("id")).then(thread)),
        parent_author=pl.lit(None, TEXT),
        public=~pl.any_horizontal("in_private_group", "in_private_conversation", in_private_group).fill_null(False),
        likes=pl.lit(None, COUNT),
    )
    mentions = named("body", MENTION, "mention", pl.col("body").is_not_null())
    recipients = named("participants", r"user:\d+", "recipient", pl.col("in_private_conversation"))
    return messages.select(MESSAGES.names()), pl.concat([mentions, recipients])


def _add_members(chat: Chat, replies: Replies, groups: pl.DataFrame) -> None:
    members = pl.DataFrame(replies.members, {"person": TEXT, "id": TEXT}, orient="row")
    public = groups.filter(~pl.col("private"), ~pl.col("deleted").fill_null(False))
    rows = members.join(public.drop_nulls("name").unique("id", keep="last"), on="id")
    chat.add_rows("memberships", memberships(rows["person", "name", "description"].rows()))
    if unknown := members.join(public, on="id", how="anti")["id"].n_unique():
        chat.notes.append(
            f"engage: left out the members of {counted(unknown, 'group')} that no Groups.csv calls public."
        )
