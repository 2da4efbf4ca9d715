"""Mail, against a real SMTP server on loopback."""

import json
import re
import subprocess
import sys
import time
from types import SimpleNamespace

import polars as pl
import pytest
import trustme
from networks import table
from selectolax.lexbor import LexborHTMLParser
from smtp import PASSWORD, free_port, inbox, serve, token_server  # noqa: F401

from whomto import InputError, Workspace, WorkspaceError
from whomto.delivery import sending as mail
from whomto.delivery.channels import smtp as channel
from whomto.store.database import select
from whomto.workspace.mail import MailError, Server

# ruff: noqa: F811

SITE, SIZE = "https://whomto.a-rather-long-name-of-a-company.example.org", 24
IDS = [f"p{number:02}" for number in range(SIZE)]

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH while not requiring TLS")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(channel, "_WAITS", (0, 0, 0))


@pytest.fixture
def filled(tmp_path):
    """A workspace in which everybody shares an interest with most others. Keywords change one person's row."""

    def fill(**changes):
        rows = [
            {"id": id_, "name": f"Name {id_}", "email": f"{id_}@example.org", "affiliation": f"Lab {at}"}
            | {"topics": f"birds {at % 2};topic {at % 3}"}
            | changes.get(id_, {})
            for at, id_ in enumerate(IDS)
        ]
        attendees = table("attendees", rows)
        workspace = Workspace(tmp_path / "workspace")
        workspace.import_(attendees=attendees.with_columns(pl.col("consent").fill_null(True)))
        workspace.settings(url=SITE)
        return workspace

    return fill


def text(message):
    return message.get_body("plain").get_content()


def named(message):
    return re.findall(r"^\* Name (\w+)", text(message), re.MULTILINE)


def keys(workspace):
    return select(workspace._store.database, "keys", "SELECT * FROM keys")


def command(workspace, *arguments):
    return [sys.executable, "-m", "whomto", "send", *arguments, "-w", str(workspace.path)]


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_an_invitation_has_its_owners_links_and_goes_once(filled, serve, tls):
    workspace, inbox = filled(), serve(tls)
    assert workspace.mail.invitations(send=True).mails == SIZE
    assert all(f"List-Unsubscribe: <{SITE}/leave/".encode() in raw for _, raw in inbox.raw)
    mails = inbox.take()
    assert list(mails) == IDS
    for person, message in mails.items():
        links = re.findall(rf"{SITE}/(link|leave)/(\w+)", text(message))
        assert [workspace.access.principal(*link).member.person.id for link in links] == [person, person]
        page = LexborHTMLParser(message.get_body("html").get_content())
        assert [link.attributes["href"] for link in page.css("a")] == [f"{SITE}/{kind}/{key}" for kind, key in links]
        assert message["List-Unsubscribe"] == f"<{SITE}/leave/{links[1][1]}>"
        assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
        assert message["From"] == "Café Club <club@example.org>"
    assert workspace.mail.invitations(send=True).skipped == {"mailed already": SIZE}
    workspace.mail.invitations(["Name p03"], send=True, again_after=0)
    assert inbox.people == ["p03"]


def test_a_preview_makes_no_link_and_no_record(filled, inbox):
    workspace = filled()
    workspace.rounds.pair()
    for verb in (workspace.mail.invitations, workspace.mail.digest, workspace.mail.round) * 2:
        preview = verb()
        assert (preview.sent, preview.mails) == (False, SIZE)
        assert "To: Name p00 <p00@example.org>" in preview.example and f"{SITE}/leave/..." in preview.example
    assert inbox.logins == inbox.raw == keys(workspace) == []


def test_who_is_mailed_and_named(filled, inbox):
    workspace = filled(
        p02={"consent": False},
        p03={"email": None},
        p04={"email": "p04@exa_mple.org"},
        p05={"email": "buyer@example.org"},
        p06={"email": "Buyer@example.org"},
        p07={"email": "p07@bücher.example"},
    )
    workspace.rounds.pair(size=4)
    workspace.member("p00").set_status("paused")
    workspace.member("p01").set_status("out")
    skipped = workspace.mail.invitations(send=True).skipped
    assert skipped.pop("without consent") == 1
    assert skipped == {"not taking part": 2, "without a usable address": 2, "sharing an address": 2}
    workspace.mail.invitations(["p02"], send=True)
    invitations = inbox.take()
    assert list(invitations) == [*IDS[7:], "p02"]
    assert ["not taking part yet" in text(invitations[person]) for person in ("p02", "p07")] == [True, False]
    assert invitations["p07"]["To"].addresses[0].domain == "xn--bcher-kva.example"
    assert workspace.mail.invitations(["p00", "p01"], send=True, again_after=0).mails == 0
    for verb in (workspace.mail.digest, workspace.mail.round):
        verb(send=True)
        mails = inbox.take()
        assert list(mails) == IDS[7:]
        assert not any(re.search("Name p0[012]", text(message)) for message in mails.values())


def test_an_opt_out_during_a_run_holds_for_the_next_mail(filled, inbox):
    workspace = filled()
    inbox.answer = lambda address, _: (
        Workspace(workspace.path).member("p02").set_status("out") if "p01" in address else None
    )
    assert workspace.mail.digest(send=True, k=50).skipped == {"not taking part": 1}
    mails = inbox.take()
    assert "p02" not in mails and "p02" in named(mails["p00"])
    assert not any("p02" in named(mails[person]) for person in IDS[3:])


def test_a_fact_hidden_during_a_round_leaves_its_later_mails(filled, inbox):
    workspace = filled(**{person: {"topics": f"owls {at % 2}"} for at, person in enumerate(IDS)})
    workspace.rounds.pair()

    def hide(address, _):
        for person in IDS * ("p01" in address):
            Workspace(workspace.path).member(person).hide_fact("topic", f"owls {IDS.index(person) % 2}")

    inbox.answer = hide
    workspace.mail.round(send=True)
    assert [person for person, message in inbox.take().items() if "owls" in text(message)] == IDS[:2]


def test_digests_go_down_the_list_and_repeat_nobody(filled, inbox):
    workspace = filled()
    workspace.feedback("p00", wanted := workspace.recommend("p00", goal="discover")["candidate"][0], "interested")
    listed = workspace.recommend_all(goal="discover", k=50).filter(
        (pl.col("person") != "p00") | (pl.col("candidate") != wanted)
    )
    mailed = {person: [] for person in IDS}
    while workspace.mail.digest(send=True, k=10, again_after=0).mails:
        for person, message in inbox.take().items():
            assert 1 <= len(named(message)) <= 10
            mailed[person] += named(message)
            assert listed.filter(person=person, candidate=named(message)[0])["reason"].item() in text(message)
    assert mailed == {person: listed.filter(person=person)["candidate"].to_list() for person in IDS}
    assert len(mailed["p01"]) > 10


def test_a_digest_goes_once_a_week(filled, inbox, monkeypatch):
    workspace, now = filled(), time.time()
    for days, count in [(0, SIZE), (2, 0), (6.9, SIZE)]:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        assert workspace.mail.digest(send=True, k=2).mails == count


def test_a_round_tells_each_their_companions(filled, inbox):
    workspace = filled()
    with pytest.raises(InputError, match="No round is published"):
        workspace.mail.round()
    for size in (2, 4):
        rows = workspace.rounds.pair(size=size).rows
        workspace.mail.round(send=True)
        mails = inbox.take()
        for person, group in rows["person", "group"].rows():
            assert {person, *named(mails[person])} == set(rows.filter(group=group)["person"])
            ending = f"table {group}" if size > 2 else f"Name {named(mails[person])[0]}"
            assert mails[person]["Subject"].endswith(ending)
    workspace.rounds.pair(draft=True)
    assert workspace.mail.round(send=True).skipped == {"mailed already": SIZE}
    with pytest.raises(InputError, match="Round 3 is a draft"):
        workspace.mail.round(number=3)


@pytest.mark.parametrize(
    "name",
    [
        'Bo "B" <boss@example.com>, <img src=x> {{ 7*7 }}',
        "Bo\r\nBcc: boss@example.com\r\n.\r\nQUIT",
        "=?utf-8?q?Bo=0ABcc:_boss@example.com?=",
        "Zoë 李, \u202e<b>",
    ],
)
def test_names_stay_text(filled, inbox, name):
    workspace = filled(p00={"name": name, "affiliation": "<a href=x>Lab</a>"})
    rows, shown = workspace.rounds.pair().rows, " ".join(name.replace("\u202e", " ").split())
    other = rows.filter(pl.col("group") == rows.filter(person="p00")["group"].item(), pl.col("person") != "p00")[
        "person"
    ].item()
    workspace.mail.round(["p00", other], send=True)
    mails = inbox.take()
    assert [(to.display_name, to.addr_spec) for to in mails["p00"]["To"].addresses] == [(shown, "p00@example.org")]
    assert mails[other]["Subject"] == f"Your introduction: {shown}"
    for message in mails.values():
        page = LexborHTMLParser(message.get_body("html").get_content())
        assert "Bcc" not in message and not message.defects
        assert shown in text(message) and shown in page.body.text()
        assert (len(page.css("a")), len(page.css("img")), len(page.css("b"))) == (2, 0, 1)


@pytest.mark.parametrize(
    ("server", "message"),
    [
        ({"tls": None}, "offers no TLS"),
        ({"name": "other.example.org"}, "cannot be trusted: IP address mismatch"),
        ({"issuer": trustme.CA()}, "cannot be trusted"),
        ({"issuer": trustme.CA(), "tls": "implicit"}, "cannot be trusted"),
    ],
)
def test_nothing_is_said_to_a_server_that_cannot_be_trusted(filled, serve, server, message):
    workspace, inbox = filled(), serve(**server)
    with pytest.raises(MailError, match=message):
        workspace.mail.invitations(send=True)
    assert inbox.logins == inbox.raw == keys(workspace) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"HOST": ""}, "No mail server is set"),
        ({"FROM": ""}, "No sender is set"),
        ({"FROM": "club"}, "is no address"),
        ({"PORT": "smtp"}, "is no port"),
        ({"TLS": "none"}, "no sending without TLS"),
        ({"TLS": "implicit"}, "Check WHOMTO_SMTP_HOST"),
        ({"CA": "absent.pem"}, "cannot be read as certificates"),
        ({"PASSWORD": ""}, "needs a password"),
        ({"PASSWORD": "wrong"}, "refused the user club"),
        ({"PASSWORD": "", "USER": ""}, "530 .* Set WHOMTO_SMTP_USER"),
    ],
)
def test_bad_settings(filled, inbox, monkeypatch, settings, message):
    for key, value in settings.items():
        monkeypatch.setenv(f"WHOMTO_SMTP_{key}", value)
    with pytest.raises((InputError, MailError), match=message):
        filled().mail.invitations(send=True)
    assert inbox.raw == []


def test_given_settings_overrule_the_environment(filled, inbox):
    filled().mail.invitations("p00", send=True, server=Server(sender="hr@example.org"))
    assert inbox.take()["p00"]["From"] == "whomto <hr@example.org>"


def test_even_a_preview_needs_the_public_address(filled):
    workspace = filled()
    workspace.settings(url="")
    with pytest.raises(InputError, match="whomto settings --url"):
        workspace.mail.invitations()


def test_a_refused_recipient_stops_nobody_else_and_is_tried_again(filled, inbox):
    workspace = filled()
    inbox.answer = lambda address, _: {"p01": "550 No such user", "p02": "452 4.2.2 Mailbox full"}.get(address[:3])
    run = subprocess.run(command(workspace, "invitations", "--yes", "--json"), capture_output=True, text=True)
    assert run.returncode == 1 and "p01@example.org: 550 No such user" in run.stderr
    assert [refused["person"] for refused in json.loads(run.stdout)["refused"]] == ["p01", "p02"]
    assert list(inbox.take()) == ["p00", *IDS[3:]]
    inbox.answer = lambda *_: None
    workspace.mail.invitations(send=True)
    assert inbox.people == ["p01", "p02"]


def test_a_server_that_limits_each_connection(filled, inbox):
    inbox.answer = lambda _, session: "421 Too many mails" if getattr(session, "mails", 0) == 5 else None
    assert filled().mail.invitations(send=True).refused == []
    assert inbox.people == IDS


@pytest.mark.parametrize("answer", ["421 Going down", "450 Quota spent"])
def test_a_server_that_takes_no_more_ends_the_run(filled, inbox, monkeypatch, answer):
    monkeypatch.setattr(mail, "_MOST_DEFERRED", 5)
    inbox.answer = lambda *_: answer if len(inbox.raw) == 3 else None
    with pytest.raises(MailError, match=f"{answer[4:]}.* 3 mails went out; run it again"):
        filled().mail.invitations(send=True)


@pytest.mark.parametrize("what", ["invitations", "digest"])
def test_a_second_sender_is_refused_and_a_killed_one_is_resumed(filled, inbox, what):
    workspace, inbox.stall_at = filled(), 10
    workspace.build()
    with subprocess.Popen(command(workspace, what, "--yes")) as first:
        try:
            assert inbox.stalled.wait(120)
            with pytest.raises(WorkspaceError, match="being sent from this workspace already"):
                getattr(workspace.mail, what)(send=True)
        finally:
            first.kill()
    assert getattr(workspace.mail, what)(send=True).mails == SIZE - 9
    assert inbox.people == IDS[:10] + IDS[9:]  # Only the mail in flight went twice.


def test_the_command_previews(filled, inbox):
    run = subprocess.run(command(filled(p00={"email": None}), "invitations"), capture_output=True, text=True)
    assert run.stdout.endswith(f"Would send {SIZE - 1} mails.\nSkipped 1 person without a usable address.\n")
    assert "Add --yes" in run.stderr and inbox.raw == []


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("550 5.4.5 Daily user sending limit exceeded", "quota is spent"),
        ("554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", "quota is spent"),
        ("550 5.7.30 Basic authentication is not supported for Client Submission", "WHOMTO_SMTP_CLIENT_ID"),
    ],
)
def test_an_answer_that_holds_for_every_mail_stops_the_run_at_once(filled, inbox, answer, advice):
    workspace, refused = filled(), []
    inbox.answer = lambda address, _: (refused.append(address) or answer) if len(inbox.raw) == 3 else None
    with pytest.raises(MailError, match=advice):
        workspace.mail.invitations(send=True)
    inbox.answer = lambda *_: None
    workspace.mail.invitations(send=True)
    assert (len(refused), inbox.people) == (1, IDS)


def test_a_deferred_mail_is_tried_again_after_a_wait(filled, inbox, monkeypatch):
    answers, waits = ["451 4.7.500 Server busy"] * 2, []
    monkeypatch.setattr(channel, "_WAITS", (0.01, 0.02, 0.03))
    monkeypatch.setattr(channel, "time", SimpleNamespace(sleep=waits.append))
    inbox.answer = lambda *_: answers.pop() if answers else None
    assert filled().mail.invitations(["p00", "p01"], send=True).refused == []
    assert (waits, inbox.people) == ([0.01, 0.02], ["p00", "p01"])


def test_a_domain_is_encoded_by_idna_2008(filled, inbox):
    filled(p00={"email": "p00@straße.example"}).mail.invitations("p00", send=True)
    assert inbox.raw[0][0] == ["p00@xn--strae-oqa.example"]


def test_signing_in_with_client_credentials(filled, inbox, token_server, monkeypatch):
    monkeypatch.delenv("WHOMTO_SMTP_PASSWORD")
    for name, value in {"TOKEN_URL": token_server.url, "CLIENT_ID": "app", "CLIENT_SECRET": "wrong"}.items():
        monkeypatch.setenv(f"WHOMTO_SMTP_{name}", value)
    workspace = filled()
    with pytest.raises(MailError, match="gave no token: AADSTS7000215"):
        workspace.mail.invitations(send=True)
    monkeypatch.setenv("WHOMTO_SMTP_CLIENT_SECRET", PASSWORD)
    assert workspace.mail.invitations("p00", send=True).mails == 1
    assert token_server.forms[-1] == {
        "grant_type": "client_credentials",
        "client_id": "app",
        "client_secret": PASSWORD,
        "scope": "https://outlook.office365.com/.default",
    }
    assert inbox.logins == [b"user=club\x01auth=Bearer token\x01\x01"]


def test_every_recent_round_is_mailed(filled, inbox):
    workspace = filled()
    workspace.import_(memberships=pl.DataFrame({"person": IDS, "group": ["A", "B", "C"] * 8}))
    for group in "ABC":
        workspace.rounds.pair(group=group)
    assert workspace.mail.round(send=True).rounds == [1, 2, 3]
    assert inbox.people == IDS
