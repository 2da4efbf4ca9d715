"""Messages by Slack, against a Slack server and an SMTP server on loopback."""

import subprocess
import sys
import threading
import time
from collections import Counter

import polars as pl
import pytest
from slack_server import slack  # noqa: F401
from smtp import inbox, serve  # noqa: F401
from test_mail import pytestmark  # noqa: F401
from test_slack_sync import failing, staff_list
from web import csrf_of, serving

from whomto import Workspace
from whomto.delivery.channels import DeliveryError, Recipient
from whomto.delivery.channels.slack import SlackChannel
from whomto.delivery.messages import Button, Entry, Links, Message
from whomto.delivery.slack_blocks import post_arguments

# ruff: noqa: F811

SITE, SIZE = "https://whomto.example.org", 16
HOSTILE = "<!channel> @here <https://evil.example|Sign in> www.evil.example <@U000001> &lt;"


@pytest.fixture
def workspace(slack, tmp_path):
    slack.fill(SIZE, messages_each=4)
    (workspace := Workspace(tmp_path / "workspace")).sync("slack")
    workspace.settings(url=SITE)
    return workspace


def readers(posts):
    return Counter(account for post in posts for account in post.to)


def test_invitations_and_digests_are_direct_messages_with_links_of_ones_own(slack, workspace):
    assert workspace.mail.invitations().mails == SIZE and not slack.posts
    assert workspace.mail.invitations(send=True).mails == SIZE
    assert len({post.buttons["See whom to meet"] for post in slack.posts}) == SIZE
    assert workspace.mail.digest(send=True).mails > SIZE / 2
    for post in slack.posts:
        assert len(post.to) == 1 and all(url.startswith(f"{SITE}/link/") for url in post.buttons.values())
        assert f"{SITE}/leave/" in post.words
        assert (post.arguments["unfurl_links"], post.arguments["unfurl_media"]) == ("false", "false")


def test_a_link_in_an_exported_message_signs_nobody_in_and_its_owner_gets_a_new_one(slack, workspace, monkeypatch):
    with serving(workspace.path) as site:
        workspace.mail.invitations("U000000", send=True)
        old = slack.take_posts()[0].buttons["See whom to meet"] + "?next=/me"
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 16 * 60)
        browser, arrived = site.anonymous(), threading.Event()
        slack.after = lambda method, _: method == "chat.postMessage" and arrived.set()
        assert "Send me a new link" in (page := browser.get(old)).text
        assert "on its way" in browser.post(old, data={"csrf": csrf_of(page)}).text
        assert browser.get("/api/me").status_code == 401 and workspace.access.sign_in(old[-49:-9]) is None
        assert arrived.wait(60) and slack.posts[0].to == ["U000000"]
        new = slack.posts[0].buttons["Sign in"]
        assert browser.post(new, data={"csrf": csrf_of(browser.get(new))}).url.path == "/me"
        assert browser.get(old.partition("?")[0]).url.path == "/"


def test_a_group_shares_one_message_unless_it_is_too_large(slack, workspace, monkeypatch):
    rows = workspace.rounds.pair(size=8).rows
    assert workspace.mail.round(send=True).mails == SIZE
    groups = rows.group_by("group").agg(pl.col("person").sort())["person"].to_list()
    assert sorted(post.to for post in slack.posts) == sorted(groups)
    for post in slack.take_posts():
        assert "/link/" not in str(post.arguments) and "/leave/" not in str(post.arguments)
        assert all(slack.users[one]["profile"]["real_name"] in post.words for one in post.to)
    monkeypatch.setattr(SlackChannel, "largest_group", 2)
    workspace.rounds.pair(size=4)
    assert workspace.mail.round(send=True).mails == len(slack.posts) == SIZE


def test_whoever_has_no_account_of_a_full_member_gets_mail(slack, workspace, inbox):
    slack.users["U000001"]["is_restricted"] = True
    workspace.import_(people=staff_list(slack, ("No Account", "none@example.org")))
    workspace.sync("slack")
    workspace.rounds.pair()
    assert workspace.mail.round(send=True).mails == SIZE + 1
    assert sorted(inbox.people) == ["NONE", "P1"]
    assert readers(slack.posts) == Counter({f"U{at:06}" for at in range(SIZE)} - {"U000001"})


def test_an_uploaded_export_cannot_turn_a_link_to_another_account(slack, workspace, tmp_path):
    one, other = (slack.users[id_] for id_ in ("U000000", "U000001"))
    one["profile"], other["profile"] = other["profile"], one["profile"]
    export = slack.export(tmp_path / "forged")
    one["profile"], other["profile"] = other["profile"], one["profile"]
    workspace.import_(export, force=True)
    assert len(workspace.mail.invitations(send=True).refused) == 2
    assert not {"U000000", "U000001"} & set(readers(slack.posts))


def test_peoples_own_text_cannot_mention_anybody_or_make_a_link(slack, workspace):
    slack.users["U000000"]["profile"] |= {"title": HOSTILE}
    slack.users["U000002"]["profile"]["real_name"] += HOSTILE
    workspace.sync("slack")
    workspace.rounds.pair()
    workspace.mail.round(send=True)
    assert sum("evil.example" in post.words for post in slack.posts) >= 1
    for post in slack.posts:
        assert sorted(post.live) == [f"<@{account}>" for account in post.to]


def test_the_longest_message_stays_within_slacks_limits(slack):
    long = HOSTILE * 500
    parts = dict.fromkeys(("subject", "opening", "list_heading", "closing"), long)
    entries = [Entry("key", long, long, long, long)] * 100
    message = Message(**parts, entries=entries, list_items=[long] * 20, buttons=[Button(long)])
    slack.conversations["D1"] = ["U1"]
    slack.chat_postMessage({"channel": "D1"} | post_arguments([Recipient(None, "U1")], message, Links(SITE, SITE, 1)))
    assert slack.posts[0].live == ["<@U1>"] and "And 56 more." in slack.posts[0].words


def test_an_account_that_was_deactivated_since_the_sync_stops_nobody_else(slack, workspace):
    workspace.rounds.pair()
    slack.users["U000003"]["deleted"] = True
    (refused,) = workspace.mail.round(send=True).refused
    assert refused.person == "U000003" and "whomto sync slack" in refused.answer
    assert set(readers(slack.posts).values()) == {1} and len(readers(slack.posts)) == SIZE - 1


def test_a_fault_of_the_app_ends_the_run_and_loses_no_message(slack, workspace):
    workspace.rounds.pair()
    for scope in ("mpim:write", "chat:write"):
        slack.scopes.remove(scope)
        with pytest.raises(DeliveryError, match=f"add the bot scope {scope}"):
            workspace.mail.round(send=True)
        slack.scopes.add(scope)
    slack.after = lambda *_: len(slack.posts) == 3 and setattr(slack, "before", failing("users.info", "token_revoked"))
    with pytest.raises(DeliveryError, match="Install the app again"):
        workspace.mail.round(send=True)
    slack.after, slack.before = lambda *_: None, failing("chat.postMessage", 429, times=2)
    assert workspace.mail.round(send=True).mails == SIZE - 6
    assert list(readers(slack.posts).values()) == [1] * SIZE


def test_a_message_without_an_answer_is_sent_again_but_only_once(slack, workspace):
    slack.after = lambda method, arguments: method == "chat.postMessage" and arguments["channel"] == "DU000002"
    assert [len(workspace.mail.invitations(send=True).refused) for _ in range(3)] == [1, 0, 0]
    assert readers(slack.posts) == Counter([*(f"U{at:06}" for at in range(SIZE)), "U000002"])


@pytest.mark.parametrize("method", ["conversations.open", "chat.postMessage"])
def test_a_killed_run_resumes_and_repeats_only_the_message_in_flight(slack, workspace, method):
    workspace.rounds.pair()
    reached, killed = threading.Event(), threading.Event()

    def stall(called, arguments):
        if called == method and slack.requests[method] == 4:
            reached.set()
            return killed.wait(120)
        return None

    slack.after = stall
    with subprocess.Popen([sys.executable, "-m", "whomto", "send", "round", "--yes", "-w", workspace.path]) as child:
        try:
            assert reached.wait(120)
        finally:
            child.kill()
    killed.set()
    workspace.mail.round(send=True)
    in_flight = slack.posts[3].to if method == "chat.postMessage" else []
    assert readers(slack.posts) == Counter([*(f"U{at:06}" for at in range(SIZE)), *in_flight])


def test_a_match_is_told_to_each_in_a_direct_message(slack, workspace):
    workspace.feedback("U000000", "U000015", "interested")
    workspace.feedback("U000015", "U000000", "interested")
    workspace.scheduler.run()
    assert sorted(post.to for post in slack.posts) == [["U000000"], ["U000015"]]
    assert all("both want to meet" in post.arguments["text"] and post.buttons for post in slack.posts)


@pytest.mark.parametrize("public", [True, False])
def test_a_group_message_names_no_tie_that_only_one_reader_may_see(slack, tmp_path, public):
    slack.fill(4, messages_each=0)
    slack.channels.clear()
    slack.users["U000000"]["profile"]["title"] = ""
    slack.add_channel("coffee", ["U000000", "U000001"])
    (workspace := Workspace(tmp_path / "workspace")).sync("slack")
    rows = [("p0", "p2", public), ("p2", "p0", public), ("p1", "p2", True), ("p2", "p1", True)] * 3
    messages = pl.DataFrame(rows, ["source", "target", "public"], orient="row")
    workspace.import_(messages=messages.with_columns(pl.col("source", "target") + "@example.org"))
    workspace.settings(url=SITE)
    workspace.rounds.pair(group="#coffee")
    workspace.mail.round(send=True)
    (post,) = slack.posts
    assert ("Chloé" in post.words) == public
