"""Made-up company exports of ten times the usual size."""

import json
import random
import zipfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.inputs import sheet

STAFF = 100_000
SLACK_MESSAGES, SLACK_PEOPLE, SLACK_CHANNELS = 5_000_000, 20_000, 2_000
ENGAGE_MESSAGES = 1_000_000
A_DAY = 25  # messages in one channel
START = 1_600_000_000

_WORDS = "the plan we ship review next week thanks could you look at this draft before our call numbers fine".split()  # noqa: SIM905


def sentences(draw: random.Random) -> list[str]:
    return [" ".join(draw.choices(_WORDS, k=draw.randrange(3, 40))) for _ in range(5000)]


def slack(folder: Path, scale: float) -> tuple[Path, int]:
    draw, path = random.Random(0), folder / "slack.zip"
    ids = [f"U{number:010}" for number in range(max(50, int(SLACK_PEOPLE * scale)))]
    count = max(1, int(SLACK_CHANNELS * scale))
    channels = [{"id": f"C{at:010}", "name": f"team-{at}", "members": draw.sample(ids, 40)} for at in range(count)]
    users = [
        {"id": key, "name": key, "tz": "Europe/Rome", "profile": {"real_name": f"P {key}", "email": f"{key}@a.example"}}
        for key in ids
    ]
    days, texts = max(1, int(SLACK_MESSAGES * scale) // count // A_DAY), sentences(draw)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("users.json", json.dumps(users))
        archive.writestr("channels.json", json.dumps(channels))
        for channel in channels:
            for start in range(START, START + days * 86_400, 86_400):
                name = f"{channel['name']}/{datetime.fromtimestamp(start, UTC):%Y-%m-%d}.json"
                archive.writestr(name, f"[{','.join(slack_day(draw, start, channel['members'], texts))}]")
    return path, count * days * A_DAY


def slack_day(draw: random.Random, start: int, members: list[str], texts: list[str]) -> Iterator[str]:
    """Messages with the profile and blocks that Slack repeats in each: 40% replies, 25% mentions, 20% reacted to."""
    for second in range(start, start + A_DAY):
        author, other, third = draw.choices(members, k=3)
        text = draw.choice(texts) + f" <@{other}>" * (draw.random() < 0.25)
        thread = f'"thread_ts": "{start}.000100", ' * (second == start or draw.random() < 0.4)
        reactions = f'"reactions": [{{"name": "+1", "users": ["{other}", "{third}"], "count": 2}}], '
        yield (
            f'{{"type": "message", "user": "{author}", "ts": "{second}.000100", "text": "{text}", {thread}'
            f'{reactions * (draw.random() < 0.2)}"client_msg_id": "{draw.getrandbits(128):032x}", "team": "T01", '
            f'"user_team": "T01", "source_team": "T01", "user_profile": {{"avatar_hash": "{author}", '
            f'"image_72": "https://avatars.example/2020-01-01/{author}_72.jpg", "first_name": "P", "real_name": '
            f'"P {author}", "display_name": "", "team": "T01", "name": "{author}", "is_restricted": false, '
            f'"is_ultra_restricted": false}}, "blocks": [{{"type": "rich_text", "block_id": "aB3dE", "elements": '
            f'[{{"type": "rich_text_section", "elements": [{{"type": "text", "text": "{text}"}}]}}]}}]}}'
        )


def engage(folder: Path, scale: float) -> tuple[Path, int]:
    draw, path = random.Random(0), folder / "engage"
    path.mkdir(exist_ok=True)
    people, count, texts = int(STAFF * scale), int(ENGAGE_MESSAGES * scale), sentences(draw)
    users = ([at, f"Ann P{at}", f"p{at}@a.example", "Chef", "Kitchen", "", "", "active"] for at in range(people))
    sheet(path / "Users.csv", "id,name,email,job_title,department,deleted_at,suspended_at,state", users)
    header = "id,replied_to_id,thread_id,in_private_group,in_private_conversation,sender_id,body,created_at"
    messages = (
        [
            *(at, at - 1 if at % 4 else "", at - at % 4, at % 40 < 4, False, draw.randrange(people)),
            draw.choice(texts) + f" [[user:{draw.randrange(people)}]]" * (draw.random() < 0.25),
            f"{datetime.fromtimestamp(START + 60 * at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        ]
        for at in range(count)
    )
    sheet(path / "Messages.csv", header, messages)
    return path, count


def graph_user(at: int) -> dict[str, object]:
    return {
        "id": f"{at:032x}",
        "userPrincipalName": f"p{at}@a.example",
        "mail": f"p{at}@a.example",
        "displayName": f"Ann P{at}",
        "givenName": "Ann",
        "surname": f"P{at}",
        "jobTitle": f"Job {at % 300}",
        "department": f"Unit {at // 200}",
        "accountEnabled": at % 20 != 19,
        "userType": "Member",
    }


def entra_csv(folder: Path, people: range) -> Path:
    return sheet(folder / "entra.csv", ",".join(graph_user(0)), (graph_user(at).values() for at in people))


def entra_json(folder: Path, people: range) -> Path:
    (path := folder / "graph").mkdir(exist_ok=True)
    for first in people[::999]:
        users = [
            graph_user(at) | {"manager": graph_user(at // 8) if at else None} for at in people[first : first + 999]
        ]
        (path / f"{first}.json").write_text(json.dumps({"value": users}))
    return path


def google(folder: Path, people: range) -> Path:
    header = "First Name [Required],Last Name [Required],Email Address [Required],Status [READ ONLY],Manager Email"
    rows = (["Ann", f"P{at}", f"p{at}@a.example", "Active", f"p{at // 8}@a.example"] for at in people)
    return sheet(folder / "google.csv", header, rows)


def ldif(folder: Path, people: range) -> Path:
    entries = (
        f"dn: uid=p{at},ou=People,dc=a\nobjectClass: top\nobjectClass: person\nobjectClass: inetOrgPerson\n"
        f"cn: Ann P{at}\nsn: P{at}\ngivenName: Ann\nuid: p{at}\nmail: p{at}@a.example\nou: Unit {at // 200}\n"
        f"title: Job {at % 300}\ntelephoneNumber: +1 555 0100\nmanager: uid=p{at // 8},ou=People,dc=a\n"
        + "".join(f"memberOf: cn=Group {at % size} of {size},ou=Groups,dc=a\n" for size in (97, 997, 4999))
        for at in people
    )
    (path := folder / "people.ldif").write_text("\n".join(entries))
    return path


def scim(folder: Path, people: range) -> Path:
    extension = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
    users = [
        {
            "id": str(at),
            "userName": f"p{at}",
            "name": {"givenName": "Ann", "familyName": f"P{at}"},
            "emails": [{"value": f"p{at}@a.example", "type": "work", "primary": True}],
            "groups": [{"value": f"g{at % 997}", "display": f"Group {at % 997}"}],
            extension: {"department": f"Unit {at // 200}", "manager": {"value": str(at // 8)}},
        }
        for at in people
    ]
    (path := folder / "scim.json").write_text(json.dumps({"Resources": users}))
    return path


def directory(write: Callable[[Path, range], Path]) -> Callable[[Path, float], tuple[Path, int]]:
    return lambda folder, scale: (write(folder, range(int(STAFF * scale))), int(STAFF * scale))


WRITERS = {"slack": slack, "engage": engage} | {
    write.__name__.replace("_", "-"): directory(write) for write in (entra_csv, entra_json, google, ldif, scim)
}
