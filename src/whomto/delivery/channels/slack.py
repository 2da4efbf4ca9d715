"""Slack as a channel: direct messages, and one group message for an introduction."""

from collections.abc import Sequence

import polars as pl

from whomto.delivery.channels import UNANSWERED, DeliveryError, Recipient, Refusal
from whomto.delivery.messages import Links, Message
from whomto.delivery.slack_blocks import post_arguments
from whomto.ingest.slack.accounts import accounts_of_people
from whomto.ingest.slack.client import SlackClient, SlackError, has_token
from whomto.lists.live import LiveData

_ABOUT_ONE_MESSAGE = {
    *("user_not_found", "user_disabled", "user_not_visible", "cannot_dm_bot", "invalid_user_combination"),
    *("too_many_users", "channel_not_found", "is_archived", "invalid_blocks", "msg_too_long", "msg_blocks_too_long"),
}
_OTHER_ACCOUNT = "account_changed (It is deactivated, or has another e-mail address now. Run `whomto sync slack`.)"


def channel(data: LiveData) -> "SlackChannel | None":
    return SlackChannel(data) if has_token() else None


class SlackChannel:
    """An address is the id of a Slack account.

    Messages hold sign-in links, and the stored accounts may come from a file that the web app's admin uploaded. So
    Slack itself must confirm, before each message, that the account has its reader's e-mail address.
    """

    largest_group, has_brief_links = 8, True

    def __init__(self, data: LiveData) -> None:
        self._data = data
        self._client: SlackClient | None = None
        self._emails: dict[str, str] = {}

    def addresses(self, people: pl.DataFrame) -> pl.Series:
        found = accounts_of_people(self._data.store, people)
        self._emails |= dict(found.drop_nulls("account")["account", "email"].rows())
        return found["account"]

    def open(self) -> None:
        self._connected()

    def send(self, to: Recipient, message: Message, links: Links) -> Refusal | None:
        return self.send_to_group([to], message, links)

    def send_to_group(self, to: Sequence[Recipient], message: Message, links: Links) -> Refusal | None:
        try:
            conversation = self._opened([one.address for one in to])
        except SlackError as error:
            return _refusal(error)
        if isinstance(conversation, Refusal):
            return conversation
        try:
            self._connected().call_once("chat.postMessage", channel=conversation, **post_arguments(to, message, links))
        except SlackError as error:
            return UNANSWERED if error.may_have_worked else _refusal(error)
        return None

    def close(self) -> None:
        self._client = None

    def _connected(self) -> SlackClient:
        if self._client is None:
            try:
                (client := SlackClient()).call("auth.test")
            except SlackError as error:
                raise DeliveryError(str(error)) from None
            self._client = client
        return self._client

    def _opened(self, accounts: list[str]) -> str | Refusal:
        """Return the id of these people's conversation with the bot."""
        client = self._connected()
        for account in accounts:
            user = client.call("users.info", user=account)["user"]
            if user.get("deleted"):
                return Refusal(_OTHER_ACCOUNT)
            if not (email := user["profile"].get("email")):
                return Refusal("email_hidden (Give the app the scope users:read.email.)")
            if email.lower() != self._emails[account]:
                return Refusal(_OTHER_ACCOUNT)
        return client.call("conversations.open", users=",".join(accounts))["channel"]["id"]


def _refusal(error: SlackError) -> Refusal:
    """Return why one message was refused. An error that every message would meet ends the run."""
    if error.code in _ABOUT_ONE_MESSAGE:
        return Refusal(f"{error.code} ({error})")
    raise DeliveryError(str(error)) from None
