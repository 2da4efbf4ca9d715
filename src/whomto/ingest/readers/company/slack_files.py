"""Which files a Slack export has, and which conversation each day's file belongs to."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from whomto.ingest.readers.company.slack_records import Channel, read_array
from whomto.ingest.readers.streams import AnyPath

USER_LISTS = ("users.json", "org_users.json")
CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")


@dataclass
class Conversation:
    id: str
    name: str = ""
    members: tuple[str, ...] = ()
    public: bool = False
    direct: bool = False
    archived: bool = False
    description: str = ""
    days: list[AnyPath] = field(default_factory=list)


def export_around(path: AnyPath) -> AnyPath | None:
    """The export that this is, or is a part of, as when a shell expands `export/*`."""
    folders = [path, *path.absolute().parents[:2]] if isinstance(path, Path) else [path]
    return next((folder for folder in folders if _is_export(folder)), None)


def _is_export(folder: AnyPath) -> bool:
    def has(name: str) -> bool:
        return (folder / name).exists()

    return folder.is_dir() and (has("org_users.json") or (has("users.json") and has("channels.json")))


def list_export(root: AnyPath, parts: list[AnyPath], encoding: str | None) -> tuple[list[AnyPath], list[Conversation]]:
    """The lists of users, and the conversations with those of their days that lie in `parts`.

    Enterprise Grid nests a workspace's files in the export. A folder that no list calls public is private.
    """
    users, folders = [], dict[str, Conversation]()
    for folder, name, path in _json_files(root):
        if name in USER_LISTS:
            users.append(path)
        elif name in CHANNEL_LISTS:
            for channel in read_array(path, Channel, encoding):
                key = _key(f"{folder}/{channel.name or channel.id}")
                conversation = _conversation(channel, name)
                conversation.public &= key not in folders or folders[key].public
                folders[key] = conversation
    for part in parts:
        for folder, name, path in _json_files(part):
            if DAY.fullmatch(name):
                key = _key(folder)
                if key not in folders:
                    folders[key] = Conversation(folder.rpartition("/")[2])
                folders[key].days.append(path)
    return users, list(folders.values())


def _conversation(channel: Channel, listed_in: str) -> Conversation:
    direct = listed_in in ("mpims.json", "dms.json") or channel.is_im or channel.is_mpim
    public = listed_in == "channels.json" and not (direct or channel.is_private)
    return Conversation(
        channel.id, channel.name, channel.members, public, direct, channel.is_archived, channel.description
    )


def _key(folder: str) -> str:
    return unicodedata.normalize("NFC", folder.lstrip("/"))  # macOS takes accents apart.


def _json_files(top: AnyPath) -> Iterator[tuple[str, str, AnyPath]]:
    """Folder, name and path. A zip is listed in one pass, as its `iterdir` goes through all names every time."""
    if isinstance(top, Path):
        for path in sorted(top.resolve().rglob("*.json")) if top.is_dir() else [top.resolve()]:
            yield path.parent.as_posix(), path.name, path
    else:
        for at in sorted(top.root.namelist()):
            if at.startswith(top.at) and at.endswith(".json"):
                folder, _, name = at.rpartition("/")
                yield folder, name, zipfile.Path(top.root, at)
