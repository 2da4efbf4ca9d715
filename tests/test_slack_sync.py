"""`whomto sync slack`, against a Slack server on loopback."""

import json
import os
import time
from datetime import date, timedelta

import polars as pl
import pytest
from slack_server import BOT, Refused, slack  # noqa: F401
from test_cli import run  # noqa: F401

from whomto import InputError, WhomtoError, Workspace
from whomto.errors import ConfirmationError
from whomto.store.store import Store

# ruff: noqa: F811


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def stored(workspace):
    store = Store(workspace.path)
    return {each.table: sorted(store.read_table(each).rows(), key=str) for each in store.manifest().tables}


def as_exported(slack, folder):
    (exported := Workspace(folder / "exported")).import_(slack.export(folder / "whole-export"))
    return stored(exported)


def staff_list(slack, *others):
    rows = [(user["profile"]["real_name"], user["profile"].get("email")) for user in slack.users.values()]
    rows = [(f"E{at}", name, email.upper()) for at, (name, email) in enumerate([*rows, *others]) if email]
    return pl.DataFrame(rows, ["id", "name", "email"], orient="row")


def failing(method, error, times=10**6):
    """A hook that makes a method fail with Slack's error, or with an HTTP status."""
    left = iter(range(times))

    def before(called, arguments):
        if called == method and next(left, None) is not None:
            if isinstance(error, str):
                raise Refused(error)
            return error
        return None

    return before


def test_a_sync_stores_what_an_export_would_and_no_text(slack, workspace, tmp_path):
    ada, ben, *_ = slack.fill(30)
    slack.largest_page, slack.has_empty_pages = 7, True
    root = slack.say("team-0", ada, days_ago=400)
    slack.say("team-0", ben, days_ago=3, thread=root, subtype="thread_broadcast", root={"user": ada})
    slack.say("team-0", ben, f"<@{ben}> has joined", subtype="channel_join")
    slack.say("team-0", ada, thread=slack.say("team-0", BOT, f"<@{ada}>", 1, bot_id="B0BOT"))
    slack.add_channel("old", [ada, ben], is_archived=True)
    slack.add_channel("secret", [ada, ben, BOT], is_private=True)
    slack.say("secret", ada, f"<@{ben}>")
    assert workspace.sync("slack").people == 30
    assert stored(workspace) == as_exported(slack, tmp_path)
    assert "Confidential" not in str(stored(workspace))
    assert not [file for file in workspace.path.rglob("*") if file.is_file() and b"Confidential" in file.read_bytes()]
    assert 0 < slack.limited <= slack.clock / 50  # Each Retry-After was waited out.


def test_what_was_deleted_or_taken_back_no_longer_counts(slack, workspace, tmp_path):
    ada, ben, cho, *_ = slack.fill(30)
    slack.say("team-0", ada, days_ago=200)
    root, alone = (slack.say("team-0", ada, f"<@{cho}>", days) for days in (100, 50))
    root["reactions"] = [{"name": "eyes", "users": [ben], "count": 1}]
    first, _ = (slack.say("team-0", ben, days_ago=days, thread=root) for days in (99, 98))
    only = slack.say("team-0", cho, days_ago=59, thread=slack.say("team-0", ben, days_ago=60))
    workspace.sync("slack")
    for message in (alone, first, only):
        slack.delete("team-0", message)
    del root["reactions"]
    assert "0 new messages" in workspace.sync("slack").notes[0]
    assert stored(workspace) == as_exported(slack, tmp_path)


def test_a_channel_is_sensitive_by_its_description_which_is_not_stored(slack, workspace, tmp_path):
    slack.add_channel("spectrum", slack.fill(15)[:3], purpose="For our LGBTQ+ colleagues")
    workspace.sync("slack")
    assert workspace.groups().filter("sensitive")["group"].to_list() == ["#spectrum"]
    assert stored(workspace) == as_exported(slack, tmp_path) and "LGBTQ" not in str(stored(workspace))
    assert not workspace.groups(ordinary="#spectrum")["sensitive"].any()


def test_only_full_members_of_the_firm_get_a_list(slack, workspace):
    ids = slack.fill(15)
    others = [
        slack.add_user("UGUEST", "A Guest", "guest@example.org", is_restricted=True),
        slack.add_user("USINGLE", "One Channel", "single@example.org", is_ultra_restricted=True),
        slack.add_user("UGONE", "Has Left", "gone@example.org", deleted=True),
        slack.add_user("UAPP", "An App", None, is_bot=True),
        slack.add_user("UTHEIRS", "Other Firm", "other@example.com", team_id="T0THEIRS"),
        "UUNLISTED",
    ]
    slack.channels["team-0"].members += others
    for other in others:
        slack.say("team-0", other, f"<@{ids[0]}>")
    assert workspace.sync("slack").people == 15
    assert sorted(workspace.people()["id"]) == ids


@pytest.mark.parametrize("begins_with_export", [False, True])
def test_it_goes_on_from_where_it_stopped_and_catches_late_replies(slack, workspace, tmp_path, begins_with_export):
    ada, ben, cho, *_ = slack.fill(30)
    old, liked = slack.say("team-0", ada, days_ago=300), slack.say("team-0", ben, days_ago=9)
    slack.say("team-0", ben, days_ago=299, thread=old)
    for name in slack.channels.keys() - {"general", "coffee"}:
        slack.say(name, ada, days_ago=1)
    if begins_with_export:
        slack.say("general", ada, f"<@{ben}>", 5)  # The bot is not there, so only the export has it.
        workspace.import_(slack.export(tmp_path / "export"), source="our chat")
    else:
        workspace.sync("slack")
    slack.say("team-0", cho, thread=old)
    slack.say("team-0", slack.add_user("UNEW", "New Hire", "new@example.org"), f"<@{ada}>")
    liked["reactions"] = [{"name": "eyes", "users": [cho], "count": 1}]
    slack.channels["coffee"].members.remove(ada)
    slack.requests.clear()
    assert "2 new messages" in workspace.sync("slack").notes[0]
    assert slack.requests["conversations.replies"] == 1
    assert "0 new messages" in workspace.sync("slack").notes[0]
    assert stored(workspace) == as_exported(slack, tmp_path)
    assert [source.name for source in workspace.status().sources] == ["our chat" if begins_with_export else "slack"]


def test_a_reply_that_comes_during_a_sync_is_read_by_the_next(slack, workspace, tmp_path):
    ada, ben, *_ = slack.fill(15, messages_each=0)
    quiet, busy = slack.say("team-0", ada, days_ago=9), slack.say("team-0", ada, days_ago=8)
    slack.say("team-0", ben, days_ago=7, thread=busy)

    def meanwhile(method, arguments):
        if method == "conversations.replies" and "latest_reply" not in quiet:
            slack.say("team-0", ben, days_ago=2, thread=quiet)
            slack.say("team-0", ben, days_ago=1, thread=busy)

    slack.before = meanwhile
    workspace.sync("slack")
    workspace.sync("slack")
    assert stored(workspace) == as_exported(slack, tmp_path)


def test_a_busy_channel_is_first_read_for_90_days_and_a_start_date_is_remembered(slack, workspace, tmp_path):
    ada, ben, *_ = slack.fill(15, messages_each=0)
    old = slack.say("team-0", ada, days_ago=200)
    slack.say("team-0", ben, days_ago=1, thread=old)
    for at in range(1_200):
        slack.say("team-0", ada, days_ago=at / 12 + 0.01)
    for _ in range(2):
        workspace.sync("slack")
        assert len(stored(workspace)["posts"]) == 90 * 12 + 1
        assert [row[:2] for row in stored(workspace)["messages"]] == [(ben, ada)]
    slack.say("club-0", ada, days_ago=50)
    (other := Workspace(tmp_path / "other")).sync("slack", since=date.today() - timedelta(10))
    other.sync("slack")
    assert 100 < len(stored(other)["posts"]) < 145
    assert not [post for post in stored(other)["posts"] if post[0].startswith(slack.channels["club-0"].id)]


@pytest.mark.parametrize(
    ("method", "error", "advice"),
    [
        ("auth.test", "token_revoked", "Install the app again"),
        ("users.list", "invalid_auth", "Bot User OAuth Token"),
        ("conversations.list", 404, "Check WHOMTO_SLACK_URL"),
        ("conversations.members", "fetch_members_failed", "Try again later"),
        ("conversations.history", 502, "HTTP 502"),
        ("conversations.history", 429, "public distribution"),
        ("conversations.replies", "account_inactive", "removed from Slack"),
        ("conversations.replies", "not_in_channel", "/invite @whomto"),
    ],
)
def test_a_failed_sync_changes_nothing_and_says_what_to_do(slack, workspace, method, error, advice):
    ada, ben, *_ = slack.fill(15, messages_each=2)
    workspace.sync("slack")
    before, worked = stored(workspace), workspace.last_sync().worked
    slack.say("club-1", ben, thread=slack.say("club-1", ada))
    slack.before = failing(method, error)
    with pytest.raises(WhomtoError, match=advice):
        workspace.sync("slack")
    assert stored(workspace) == before
    assert workspace.last_sync().worked == worked and advice in workspace.last_sync().error


def test_faults_that_pass_do_not_stop_a_sync(slack, workspace, tmp_path):
    slack.fill(15)
    hooks = [failing("users.list", 503, 2), failing("conversations.history", "internal_error", 3)]
    hooks.append(failing("conversations.list", "ratelimited", 1))
    slack.before = lambda *call: next(filter(None, (hook(*call) for hook in hooks)), None)
    slack.after = lambda method, arguments: method == "conversations.members" and slack.requests[method] == 2
    workspace.sync("slack")
    assert stored(workspace) == as_exported(slack, tmp_path)


def test_what_was_read_stays_when_the_bot_is_removed_or_a_thread_is_deleted(slack, workspace):
    ada, ben, *_ = slack.fill(15)
    slack.say("team-0", ben, thread=slack.say("team-0", ada))
    workspace.sync("slack")
    before = stored(workspace)
    for method, error, note in [
        ("conversations.replies", "thread_not_found", "0 new messages"),
        ("conversations.replies", "not_allowed_token_type", "does not let this bot read threads"),
        ("conversations.history", "not_in_channel", "not in 5 channels"),
    ]:
        slack.before = failing(method, error)
        assert note in " ".join(workspace.sync("slack").notes)
        assert stored(workspace) == before


def test_a_short_answer_changes_nothing(slack, workspace, monkeypatch):
    slack.fill(45, messages_each=2)
    workspace.sync("slack")
    before = stored(workspace)
    for method, field, kept in [
        ("users_list", "members", -1),
        ("conversations_list", "channels", 3),
        ("conversations_members", "members", 5),
    ]:
        with monkeypatch.context() as patch:
            whole = getattr(slack, method)
            patch.setattr(slack, method, lambda asked, w=whole, f=field, k=kept: w(asked) | {f: w(asked)[f][:k]})
            with pytest.raises(ConfirmationError, match="may be short"):
                workspace.sync("slack")
    for answer in ({"has_more": True}, {"response_metadata": {"next_cursor": "same"}}, {"messages": [{"ts": "x"}]}):
        monkeypatch.setattr(slack, "conversations_history", lambda asked, answer=answer: {"messages": []} | answer)
        with pytest.raises(WhomtoError, match=r"conversations\.history"):
            workspace.sync("slack")
    assert stored(workspace) == before


def test_a_sync_that_takes_many_people_away_asks_first(slack, workspace):
    ids = slack.fill(30, messages_each=2)
    workspace.sync("slack")
    for id_ in ids[:6]:
        slack.users[id_]["deleted"] = True
    with pytest.raises(ConfirmationError):
        workspace.sync("slack")
    assert workspace.sync("slack", dry_run=True).people == 24
    assert workspace.people().height == 30 and "confirm" in workspace.last_sync().error
    assert workspace.sync("slack", force=True).people == 24
    assert workspace.last_sync().error is None


def test_an_erased_person_does_not_come_back(slack, workspace):
    ada, *_ = slack.fill(15)
    workspace.sync("slack")
    workspace.forget(ada)
    slack.say("team-0", ada)
    workspace.sync("slack")
    assert ada not in str(stored(workspace))


def test_accounts_join_a_staff_list_by_their_addresses(slack, workspace):
    slack.fill(15)
    workspace.import_(people=staff_list(slack))
    assert workspace.sync("slack").people == 15
    assert workspace.status().waiting == 0


def test_missing_scopes_and_wrong_settings_are_named(slack, workspace, monkeypatch):
    slack.fill(15, messages_each=2)
    slack.scopes -= {"channels:history", "users:read.email"}
    with pytest.raises(WhomtoError, match="add the bot scope channels:history"):
        workspace.sync("slack")
    assert not workspace.path.exists()
    slack.scopes.add("channels:history")
    assert "users:read.email" in " ".join(workspace.sync("slack").notes)
    monkeypatch.setenv("WHOMTO_SLACK_URL", os.environ["WHOMTO_SLACK_URL"].removeprefix("http://"))
    with pytest.raises(InputError, match="Write it like https://"):
        workspace.sync("slack")
    for token in ("", "xoxb-two\nlines"):
        monkeypatch.setenv("WHOMTO_SLACK_TOKEN", token)
        with pytest.raises(InputError, match="WHOMTO_SLACK_TOKEN holds no token"):
            workspace.sync("slack")


def test_the_command_syncs_and_removing_the_source_ends_it(run, slack):
    slack.fill(15, messages_each=2)
    assert json.loads(run("sync slack --dry-run --json")[1])["people"] == 15
    assert Workspace().last_sync() is None
    code, out, _ = run("sync slack")
    assert code == 0 and "15 people can get a list" in out
    assert time.time() - Workspace().last_sync().worked.timestamp() < 120
    run("remove slack")
    assert Workspace().last_sync() is None


def test_a_renamed_channel_stays_hidden_or_sensitive_and_keeps_its_programme(slack, workspace):
    slack.fill(16, messages_each=0)
    workspace.sync("slack")
    workspace.member("U000000").hide_fact("group", "#coffee")
    workspace.groups(sensitive="#team-0")
    workspace.programmes.create("Coffee", group="#coffee")
    for old, new in (("coffee", "tea"), ("team-0", "circle")):
        slack.channels[old].name, slack.channels[old].previous_names = new, [old]
    workspace.sync("slack")
    assert workspace.programmes.get("Coffee").group == "#tea" and workspace.programmes.outlook("Coffee").people == 7
    assert workspace.groups().filter("sensitive")["group"].to_list() == ["#circle"]
