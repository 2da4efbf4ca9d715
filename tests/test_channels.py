"""A second channel, as one file beside mail."""

import sys

import pytest
from smtp import inbox, serve  # noqa: F401
from test_mail import IDS, filled, pytestmark  # noqa: F401

from whomto.delivery import channels

# ruff: noqa: F811

CHAT = """
import polars as pl

from whomto.delivery.channels import Refusal


class Chat:
    largest_group, alone, together, refuses_groups, dies_at = 8, [], [], False, None

    has_brief_links = True

    def addresses(self, people):
        return people.select(pl.when(pl.col("id") != "p00").then("id")).to_series()

    def open(self): ...

    def close(self): ...

    def send(self, to, message, links):
        self.alone.append(to.address)

    def send_to_group(self, to, message, links):
        if self.refuses_groups:
            return Refusal("no groups")
        self.together.append(([one.address for one in to], message, links))
        if len(self.together) == self.dies_at:
            raise KeyboardInterrupt


def channel(data):
    return Chat()
"""


@pytest.fixture
def chat(tmp_path, monkeypatch):
    (folder := tmp_path / "channels").mkdir()
    (folder / "test_chat.py").write_text(CHAT)
    monkeypatch.setattr(channels, "__path__", [str(folder)])
    yield type(channels.other_channels(None)[0])
    del sys.modules["whomto.delivery.channels.test_chat"]


def test_a_group_gets_one_message_without_a_sign_in_link_and_mail_is_the_fallback(filled, inbox, chat):
    workspace, chat.dies_at = filled(), 2
    rows = workspace.rounds.pair(size=4).rows
    with pytest.raises(KeyboardInterrupt):
        workspace.mail.round(send=True)
    workspace.mail.round(send=True)
    assert chat.together.pop(1)[0] == chat.together[1][0]  # The one in flight went again.
    tables = [sorted(table) for table in rows.group_by("group").agg("person")["person"]]
    assert sorted([inbox.people + chat.alone, *(sorted(to) for to, *_ in chat.together)]) == sorted(tables)
    assert inbox.people == ["p00"]
    for to, message, links in chat.together:
        assert sorted(entry.name for entry in message.entries) == [f"Name {one}" for one in sorted(to)]
        assert (links.sign_in, links.leave) == (None, None)


def test_each_gets_their_own_message_where_a_group_is_refused(filled, inbox, chat):
    workspace, chat.refuses_groups = filled(), True
    workspace.rounds.pair()
    assert workspace.mail.round(send=True).mails == len(IDS)
    assert sorted(inbox.people + chat.alone) == IDS
