"""The fields of Slack's JSON that are read."""

from typing import Annotated, Any, TypeVar

import msgspec

from whomto.ingest.readers import limits
from whomto.ingest.readers.company.records import Id, read_records
from whomto.ingest.readers.streams import AnyPath, read_bytes

T = TypeVar("T")
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e10)]


class SlackProfile(msgspec.Struct, gc=False):
    real_name: str | None = None
    display_name: str | None = None
    email: str | None = None
    title: str | None = None
    is_restricted: bool = False
    is_ultra_restricted: bool = False


class User(msgspec.Struct, gc=False):
    id: Id
    name: str | None = None
    real_name: str | None = None
    tz: str | None = None
    updated: float = 0
    deleted: bool = False
    is_bot: bool = False
    is_workflow_bot: bool = False
    is_restricted: bool = False
    is_ultra_restricted: bool = False
    is_stranger: bool = False
    is_invited_user: bool = False
    profile: SlackProfile = msgspec.field(default_factory=SlackProfile)


class Caption(msgspec.Struct, gc=False):
    value: str | None = None


class Channel(msgspec.Struct, gc=False):
    id: str
    name: str = ""
    members: tuple[Id, ...] = ()
    is_archived: bool = False
    is_private: bool = False
    is_im: bool = False
    is_mpim: bool = False
    purpose: Caption | str | None = None
    topic: Caption | str | None = None

    @property
    def description(self) -> str:
        captions = (each.value if isinstance(each, Caption) else each for each in (self.purpose, self.topic))
        return " | ".join(filter(None, captions))


class Reaction(msgspec.Struct, gc=False):
    users: tuple[str, ...] = ()
    count: Annotated[int, msgspec.Meta(ge=0, le=10**9)] = 0


class Quoted(msgspec.Struct, gc=False):
    user: str | None = None
    comment: str = ""


class Message(msgspec.Struct, gc=False):
    ts: Seconds | None = None
    thread_ts: Seconds | None = None
    subtype: str | None = None
    user: str | None = None
    bot_id: str | None = None
    parent_user_id: str | None = None
    text: str = ""
    root: Quoted | None = None
    comment: Quoted | None = None
    user_profile: SlackProfile | None = None
    reactions: tuple[Reaction, ...] = ()


_DECODERS: dict[type, msgspec.json.Decoder[Any]] = {
    User: msgspec.json.Decoder(list[User], strict=False),
    Channel: msgspec.json.Decoder(list[Channel], strict=False),
    Message: msgspec.json.Decoder(list[Message], strict=False),
}


def read_array(path: AnyPath, kind: type[T], encoding: str | None) -> list[T]:
    try:
        return _DECODERS[kind].decode(read_bytes(path, limits.MAX_JSON_BYTES))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        # Far slower, but it takes files that were saved again, and says what is wrong with the rest.
        return read_records(path, kind, encoding)
