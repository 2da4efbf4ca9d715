import csv
import json
import shutil
import unicodedata
import zipfile
from datetime import datetime

import pytest

from whomto.errors import InputError
from whomto.ingest.readers import Options, read_paths
from whomto.ingest.readers.company import slack

SECRET = "the merger is on Friday"


def read(*paths, **options):
    (export,) = read_paths(paths, Options(**options)).exports
    return export


def contacts(export):
    return sorted(export.tables["messages"].select("source", "target", "public").rows())


def active(export):
    return set(export.tables["people"].filter("active")["id"])


def said(user, second, text=SECRET, **more):
    return {"type": "message", "user": user, "ts": stamp(second), "text": text, **more}


def stamp(second):
    return f"{1_700_000_000 + second}.000200"


def user(key, **more):
    return {"id": key, "name": key.lower(), "tz": "Europe/Rome", "profile": {"email": f"{key}@acme.example"}, **more}


SLACK = {
    "users.json": [
        user("UANN", profile={"real_name": "Ann  Lee", "email": "ann@acme.example", "title": "Chef"}),
        *map(user, ["UBOB", "UCAT", "USLACKBOT"]),
        user("UGONE", deleted=True),
        user("UGUEST", is_restricted=True),
        user("UBOT", is_bot=True),
    ],
    "channels.json": [
        {"id": "C1", "name": "café", "members": ["UANN", "UBOB", "UBOT"]},
        {"id": "C2", "name": "old", "members": ["UANN", "UCAT"], "is_archived": True},
        {"id": "C3", "name": "marked", "members": ["UANN", "UCAT"], "is_private": True},
    ],
    "groups.json": [{"id": "G1", "name": "layoffs", "members": ["UANN", "UCAT"]}],
    "dms.json": [{"id": "D1", "members": ["UBOB", "UCAT"]}],
    "café/2023-11-14.json": [
        said("UANN", 0, thread_ts=stamp(0), reactions=[{"users": ["UCAT", "UBOT"], "count": 3}, {"users": ["UCAT"]}]),
        said("UBOB", 1, "<@UANN> has joined", subtype="channel_join"),
        said("UBOB", 2, "<@UCAT|cat> <@UCAT> <@UBOB> <@UBOT> <!channel> <#C2> <@UFAR>"),
        said("UBOB", 3, "<@UANN>", bot_id="B1"),
        said("UBOT", 4, "<@UANN>", thread_ts=stamp(4)),
        said("UCAT", 5, thread_ts=stamp(4), parent_user_id="UBOT"),
    ],
    "café/2023-11-15.json": [said("UBOB", 90_000, "yes <@UANN>", thread_ts=stamp(0))],
    "layoffs/2023-11-14.json": [said("UANN", 6, "<@UCAT>")],
    "marked/2023-11-14.json": [said("UCAT", 7, "<@UGONE>")],
    "unlisted/2023-11-14.json": [said("UCAT", 8, "<@UGUEST>")],
    "D1/2023-11-14.json": [said("UCAT", 9)],
}
PUBLIC = [("UBOB", "UANN", True), ("UBOB", "UCAT", True), ("UBOB", "UFAR", True), ("UCAT", "UANN", True)]


def unpacked(folder, files=SLACK, encoding="utf-8"):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding)
    return folder


def zipped(path, files=SLACK, rename=str):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(rename(name), json.dumps(content))
    return path


def test_slack_gives_people_channels_and_public_contacts(tmp_path):
    export = read(zipped(tmp_path / "export.zip"))
    people = export.tables["people"]
    assert (export.system, export.role) == ("slack", "chat")
    assert set(people["id"]) == {"UANN", "UBOB", "UCAT", "UGONE", "UGUEST", "UFAR"}
    assert active(export) == {"UANN", "UBOB", "UCAT"}
    assert people.select("name", "email", "title", "timezone").row(0) == (
        "Ann Lee", "ann@acme.example", "Chef", "Europe/Rome",
    )  # fmt: skip
    assert export.tables["memberships"].select("person", "group").rows() == [("UANN", "#café"), ("UBOB", "#café")]
    assert contacts(export) == PUBLIC
    first, *_, reply = export.tables["posts"].to_dicts()
    assert (first["likes"], first["created_at"]) == (4, datetime(2023, 11, 14, 22, 13, 20, 200))
    assert reply["conversation"] == first["id"] == first["conversation"]
    assert "merger" not in str([rows.rows() for rows in export.tables.values()] + export.notes)


def test_slack_private_conversations_add_only_private_messages(tmp_path):
    path = zipped(tmp_path / "export.zip")
    public, everything = read(path), read(path, private=True)
    private = [("UANN", "UCAT"), ("UCAT", "UBOB"), ("UCAT", "UGONE"), ("UCAT", "UGUEST")]
    assert contacts(everything) == sorted(PUBLIC + [(*pair, False) for pair in private])
    for name in ("memberships", "posts"):
        assert everything.tables[name].equals(public.tables[name])
    assert "layoffs" not in str(public.notes + everything.notes)


def test_slack_since_still_finds_whom_a_reply_answers(tmp_path):
    export = read(zipped(tmp_path / "export.zip"), since=datetime(2023, 11, 15))
    assert contacts(export) == [("UBOB", "UANN", True)]
    assert export.tables["posts"].height == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: [unpacked(folder)],
        lambda folder: [unpacked(folder, encoding="utf-16")],
        lambda folder: sorted(unpacked(folder).iterdir()),
        lambda folder: [zipped(folder / "a.zip", rename=lambda name: unicodedata.normalize("NFD", f"top/{name}"))],
        lambda folder: [zipped(folder / "a.zip"), zipped(folder / "b.zip")],
    ],
    ids=["unpacked", "utf-16", "every part named", "zipped again on a Mac", "overlapping"],
)
def test_slack_is_the_same_however_it_comes(tmp_path, save, monkeypatch):
    expected = read(zipped(tmp_path / "export.zip")).tables
    (tmp_path / "other").mkdir()
    monkeypatch.setattr(slack, "_BATCH", 1)
    tables = read(*save(tmp_path / "other")).tables
    assert {name: rows.rows() for name, rows in tables.items()} == {
        name: rows.rows() for name, rows in expected.items()
    }


def test_slack_enterprise_grid_nests_its_workspaces(tmp_path):
    names = {"users.json": "org_users.json"}
    path = zipped(tmp_path / "export.zip", rename=lambda name: names.get(name, f"teams/acme/{name}"))
    assert contacts(read(path)) == PUBLIC


def test_slack_day_alone_is_private_and_half_an_emoji_is_harmless(tmp_path):
    message = said("UANN", 0, "<@UBOB> \ud83d", user_profile={"real_name": "Ann Lee"})
    export = read(unpacked(tmp_path, {"day.json": [message]}) / "day.json")
    assert contacts(export) == [("UANN", "UBOB", False)]
    assert "posts" not in export.tables
    assert export.tables["people"]["name"].to_list() == ["Ann Lee", None]


def test_slack_names_the_file_and_field_at_fault(tmp_path):
    path = zipped(tmp_path / "export.zip", SLACK | {"café/2023-11-16.json": [said("UANN", 0), said(["UANN"], 1)]})
    with pytest.raises(InputError, match=r"2023-11-16.json, record 2: .*user"):
        read(path)


USERS = "id name email job_title department deleted_at suspended_at state"
MESSAGES = (
    "id replied_to_id thread_id group_id participants in_private_group in_private_conversation sender_id body "
    "created_at deleted_at message_type sender_name"
)
DAY = "2024-03-01T10:00:0{}Z".format
ENGAGE = {
    "Users.csv": [
        USERS.split(),
        [1, "Ann Lee", "ann@acme.example", "Chef", "Kitchen", "", "", "active"],
        [2, "Bob Ray", "bob@acme.example", "", "", "", "", "active"],
        [3, "Cat Yu", "cat@de.acme.example", "", "", "", "", "active"],
        [4, "Dan Gone", "dan@acme.example", "", "", "", DAY(0), "soft_delete"],
        [5, "Eve Guest", "eve@other.example", "", "", "", "", "active"],
    ],
    "Groups.csv": [
        ["id", "name", "private", "external", "deleted"],
        [7, "Cooks", "false", "false", "false"],
        [8, "Layoffs", "true", "false", "false"],
    ],
    "Messages.csv": [
        MESSAGES.split(),
        [10, "", 10, 7, "", "false", "false", 1, f'{SECRET},\n"[[user:3]]"', DAY(0), "", "normal", ""],
        [11, 10, 10, 7, "", "FALSE", "false", 2, SECRET, DAY(1), "", "normal", ""],
        [12, 11, 10, 7, "", "false", "false", 6, SECRET, DAY(2), "", "normal", "Fay Late"],
        [13, 10, 10, 7, "", "false", "false", 3, SECRET, DAY(3), DAY(4), "normal", ""],
        [14, "", 14, 7, "", "false", "false", 3, "[[user:2]] joined", DAY(4), "", "system", ""],
        [15, "", 15, 8, "", "false", "false", 1, "[[user:4]]", DAY(5), "", "normal", ""],
        [16, "", 16, "", "user:2,user:3", "", "true", 2, SECRET, DAY(6), "", "normal", ""],
    ],
    "MessageVersions.csv": [
        MESSAGES.split(),
        [17, "", 17, 7, "", "false", "false", 1, "[[user:2]]", DAY(0), "", "", ""],
    ],
    "Admins.csv": [["id", "name", "email"], [1, "Ann Lee", "ann@acme.example"]],
}
IN_PUBLIC = [("1", "3", True), ("2", "1", True), ("6", "2", True)]


def engage(folder, files=ENGAGE):
    folder.mkdir(exist_ok=True)
    for name, rows in files.items():
        with (folder / name).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


def test_engage_leaves_out_what_is_private_deleted_or_automatic(tmp_path):
    export = read(engage(tmp_path))
    assert contacts(export) == IN_PUBLIC
    assert active(export) == {"1", "2", "3"}
    assert export.tables["people"]["name"][-1] == "Fay Late"
    assert export.tables["posts"].select("id", "conversation").rows() == [("10", "10"), ("11", "10"), ("12", "10")]
    assert "merger" not in str([rows.rows() for rows in export.tables.values()] + export.notes)
    everything = read(tmp_path, private=True)
    assert contacts(everything) == sorted([*IN_PUBLIC, ("1", "4", False), ("2", "3", False)])
    assert everything.tables["posts"].equals(export.tables["posts"])
    assert contacts(read(tmp_path, since=datetime(2024, 3, 1, 10, 0, 2))) == [("6", "2", True)]


def test_engage_staff_of_a_small_subsidiary_are_no_guests(tmp_path):
    more = [
        [20, "Gil Sub", "gil@bought.example", "", "Bakery", "", "", "active"],
        [21, "Hal Lab", "hal@acme-labs.example", "", "", "", "", "active"],
    ]
    export = read(engage(tmp_path, ENGAGE | {"Users.csv": ENGAGE["Users.csv"] + more}))
    assert active(export) == {"1", "2", "3", "20", "21"}


def test_engage_beside_a_staff_list(tmp_path):
    reading = read_paths([engage(tmp_path, ENGAGE | {"staff.csv": [["id", "name"], ["e1", "Ann Lee"]]})], Options())
    assert reading.tables["people"]["id"].to_list() == ["e1"]
    assert contacts(*reading.exports) == IN_PUBLIC


def test_engage_rest_replies_add_follows_members_and_likes(tmp_path):
    listing = {"users": [{"id": 2, "type": "user"}], "more_available": False}
    message = {"id": 10, "thread_id": 10, "sender_id": 1, "sender_type": "user", "privacy": "public"}
    message |= {"created_at": "2024/03/01 10:00:00 +0000", "liked_by": {"count": 4, "names": [{"user_id": 3}]}}
    files = dict.fromkeys(["following-1.json", "followed_by-3.json", "in_group-7.json", "in_group-8.json"], listing)
    export = read(engage(tmp_path / "export"), unpacked(tmp_path / "rest", files | {"m.json": {"messages": [message]}}))
    assert sorted(export.tables["follows"].select("source", "target").rows()) == [("2", "1"), ("3", "2")]
    assert export.tables["memberships"].select("person", "group").rows() == [("2", "Cooks")]
    assert contacts(export) == sorted([*IN_PUBLIC, ("3", "1", True)])
    assert export.tables["posts"]["likes"].to_list() == [4, None, None]


def test_engage_refuses_messages_that_it_could_misread(tmp_path):
    header, first, *_ = ENGAGE["Messages.csv"]
    with pytest.raises(InputError, match=r"Messages\.csv has no column 'in_private_group'"):
        read(engage(tmp_path, {"Messages.csv": [header[:5] + header[7:], first[:5] + first[7:]]}))
    with pytest.raises(InputError, match=r"Messages\.csv, row 2: id .* has rounded"):
        read(engage(tmp_path, {"Messages.csv": [header, ["2.71828E+15", *first[1:]]]}))


def test_engage_zips_of_messages_and_of_all_users_make_one_export(tmp_path):
    late = [USERS.split(), [6, "Fay Late", "fay@acme.example", "", "", "", "", "active"]]
    parts = {"dates": ENGAGE, "users": {"Users.csv": late, "Admins.csv": ENGAGE["Admins.csv"]}}
    zips = [
        shutil.make_archive(tmp_path / name, "zip", engage(tmp_path / name, files)) for name, files in parts.items()
    ]
    reading = read_paths(zips, Options())
    assert not reading.tables
    assert contacts(*reading.exports) == IN_PUBLIC
    assert active(*reading.exports) == {"1", "2", "3", "6"}
