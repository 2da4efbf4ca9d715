"""`Workspace.mail`: invitations, digests and rounds."""

import time
from collections.abc import Iterable
from contextlib import closing

import polars as pl

from whomto.auth.access import Access
from whomto.delivery import wording
from whomto.delivery.addresses import mailbox
from whomto.delivery.channels import Channel, DeliveryError, Recipient, other_channels
from whomto.delivery.channels.smtp import Server, SmtpChannel
from whomto.delivery.digests import DEPTH, digests
from whomto.delivery.messages import Links
from whomto.delivery.round_messages import RoundMessages
from whomto.delivery.sending import Batch, Mailed, Sending, example
from whomto.engine.graph.people import Reference
from whomto.errors import InputError
from whomto.introductions.round_log import RoundLog, RoundRecord
from whomto.introductions.rounds import Rounds
from whomto.lists.live import LiveData
from whomto.progress import Progress

DIGEST_LENGTH, DIGEST_DAYS = 5, 6
_NEW_LINK_MINUTES = 10
_RECENT = 6 * 86_400  # Less than a week, so that a weekly run leaves last week's round alone.


class Mail:
    """Sends each person's messages by the first channel that reaches them. The verbs share these arguments.

    Args:
        people: Whom to write to. By default everybody.
        send: False makes it a preview.
        server: The mail server, if it is not set in the environment.
        again_after: Write again to those who had this message at least that many days ago. Without it they are
            skipped, so the same call goes on where an earlier one stopped.
    """

    def __init__(self, data: LiveData, access: Access, rounds: Rounds, progress: Progress) -> None:
        self._data, self._access, self._rounds, self._progress = data, access, rounds, progress

    def invitations(
        self,
        people: Iterable[Reference] | None = None,
        *,
        send: bool = False,
        server: Server | None = None,
        again_after: float | None = None,
    ) -> Mailed:
        """Send a sign-in link to all who take part or have yet to decide. The class lists the arguments.

        Somebody without a yes in a consent column has been asked already, and gets one only if named in `people`.
        """
        asked_already = set(self._data.network().people.filter(consent=False)["key"] if people is None else ())
        batch = Batch(
            self._everybody("invitations"),
            lambda block: [
                None if status != "in" and key in asked_already else wording.invitation(status == "in")
                for key, status in block["key", "status"].rows()
            ],
            absent="without consent",
            again_after=again_after,
            statuses=("in", "undecided"),
        )
        return self.deliver(batch, people, send, server)

    def new_link(self, address: str) -> Mailed:
        """Send a sign-in link to the one member who has this e-mail `address`, at most once in ten minutes.

        Nothing goes to an address that is shared or not confirmed, or to somebody who has opted out.
        """
        is_theirs = pl.col("email").str.to_lowercase() == address.strip().lower()
        owners = self._data.network().people.filter("member", is_theirs)
        return self._new_link(owners[0, "key"], "/", ()) if owners.height == 1 else Mailed(sent=True)

    def renew_link(self, link_key: str, page: str = "/") -> Mailed:
        """Send a new link that leads to `page` to the owner of `link_key`, even if they have opted out."""
        member = (principal := self._access.principal("link", link_key)) and principal.member
        return self._new_link(member.key, page, ("out",)) if member else Mailed(sent=True)

    def _new_link(self, key: str, page: str, more_statuses: tuple[str, ...]) -> Mailed:
        batch = Batch(
            pl.DataFrame({"key": [key], "topic": "new link"}),
            lambda block: [wording.new_link(page)] * block.height,
            again_after=_NEW_LINK_MINUTES / (24 * 60),
            statuses=("in", "undecided", "paused", *more_statuses),
            is_asked_for=True,
        )
        return self.deliver(batch, None, True, None)

    def digest(
        self,
        people: Iterable[Reference] | None = None,
        *,
        k: int = DIGEST_LENGTH,
        send: bool = False,
        server: Server | None = None,
        again_after: float | None = None,
    ) -> Mailed:
        """Send each person their best `k` new suggestions, once in six days. The class lists the other arguments."""
        if not (isinstance(k, int) and 1 <= k <= DEPTH):
            raise InputError(f"A digest cannot hold {k!r} people. Ask for 1 to {DEPTH}.")
        batch = Batch(
            self._everybody("digest"),
            lambda block: digests(self._data, block, k),
            absent="with nothing new",
            again_after=DIGEST_DAYS if again_after is None else again_after,
            remembers_entries=True,
        )
        return self.deliver(batch, people, send, server)

    def round(
        self,
        people: Iterable[Reference] | None = None,
        *,
        number: int | None = None,
        send: bool = False,
        server: Server | None = None,
        again_after: float | None = None,
    ) -> Mailed:
        """Send the introductions of round `number`. The class lists the other arguments.

        By default it sends the latest round that was made by hand, and all others of the last six days.
        """
        self._data.store.manifest_with_data()
        log = RoundLog(self._data.store.database)
        if number is not None and not log.record(number).published:
            raise InputError(f"Round {number} is a draft. Publish it first.")
        occasions = _recent(log) if number is None else [log.together(number)]
        batch = RoundMessages(self._data, self._rounds, occasions).introductions(again_after)
        result = self.deliver(batch, people, send, server)
        result.rounds = [record.number for records in occasions for record in records]
        return result

    def example(self, number: int | None = None) -> str | None:
        """Return an introduction of round or draft `number` as text, or else an invitation, with nothing private."""
        settings = self._data.store.settings()
        if number is None:
            return example(wording.invitation(not settings.opt_in), Recipient(None, "..."), settings.url)
        occasion = RoundLog(self._data.store.database).together(number)
        return RoundMessages(self._data, self._rounds, [occasion]).example()

    def test(self, address: str, *, server: Server | None = None) -> None:
        """Send a mail with no personal link to `address`, through the `server`. Raises MailError if that fails."""
        if not (checked := mailbox(address.strip())):
            raise InputError(f"'{address}' is no e-mail address. Write it like you@example.org.")
        links = Links(self._data.store.settings().public_url())
        with closing(SmtpChannel(server or Server())) as channel:
            if refusal := channel.send(Recipient(None, checked), wording.test_mail(), links):
                raise DeliveryError(f"The mail server refused the mail to {checked}: {refusal.answer}.")

    def problem(self) -> str | None:
        """Return what the environment lacks for sending anything, or None. It contacts nobody."""
        try:
            for channel in self._channels(None):
                if isinstance(channel, SmtpChannel):
                    channel.check()
        except InputError as error:
            return str(error)
        return None

    def _everybody(self, topic: str) -> pl.DataFrame:
        return self._data.network().people.filter("member").select("key", topic=pl.lit(topic))

    def deliver(self, batch: Batch, people: Iterable[Reference] | None, send: bool, server: Server | None) -> Mailed:
        """Send or preview a `batch` of messages of any kind. The class lists the other arguments."""
        sending = Sending(batch, self._data, self._access, self._channels(server), self._progress)
        return sending.send(people) if send else sending.preview(people)

    def _channels(self, server: Server | None) -> list[Channel]:
        others, mail = other_channels(self._data), SmtpChannel(server or Server())
        return others if others and not mail.is_set_up else [*others, mail]


def _recent(log: RoundLog) -> list[list[RoundRecord]]:
    if not (made := [record for record in log.records() if record.published and not record.programme.id]):
        raise InputError("No round is published. Make one with `whomto pair`, or name a programme's with --round.")
    return [[record] for record in made if record is made[-1] or record.time > time.time() - _RECENT]
